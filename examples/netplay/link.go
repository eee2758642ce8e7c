package main

import (
	"encoding/gob"
	"math/rand/v2"
	"net"
	"time"
)

// A message is all that the peers say to each other. Its kind says which
// part it has.
type message struct {
	Kind     kind
	Tick     uint64
	Save     []byte
	Order    byte
	Checksum uint64
}

type kind int

const (
	saveMessage kind = iota
	orderMessage
	checksumMessage
)

// A link is the transport: messages over TCP, each held back for a while if the
// test asks for jitter. A real game has its own.
type link struct {
	// inbox is closed when the peer has gone.
	inbox  chan message
	outbox chan delayed
	jitter time.Duration
	conn   *net.TCPConn
}

type delayed struct {
	message
	due time.Time
}

func newLink(conn *net.TCPConn, jitter time.Duration) *link {
	l := &link{inbox: make(chan message, 256), outbox: make(chan delayed, 256), jitter: jitter, conn: conn}
	go l.receiveAll()
	go l.sendAll()
	return l
}

func (l *link) receiveAll() {
	defer close(l.inbox)
	decoder := gob.NewDecoder(l.conn)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		l.inbox <- m
	}
}

func (l *link) sendAll() {
	defer l.conn.CloseWrite()
	encoder := gob.NewEncoder(l.conn)
	for m := range l.outbox {
		time.Sleep(time.Until(m.due))
		encoder.Encode(m.message) // If the peer has gone, the inbox says so.
	}
}

func (l *link) send(m message) { l.outbox <- delayed{m, time.Now().Add(rand.N(l.jitter + 1))} }

// hangUp sends what is waiting, and then gives handle all that the peer still sends.
func (l *link) hangUp(handle func(message)) {
	close(l.outbox)
	for m := range l.inbox {
		handle(m)
	}
	l.conn.Close()
}
