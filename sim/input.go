package sim

import "encoding/binary"

// PackInputs appends one input for each player to frame, each as a varint
// length and its bytes, and returns the result.
func PackInputs(frame []byte, players ...[]byte) []byte {
	for _, input := range players {
		frame = binary.AppendUvarint(frame, uint64(len(input)))
		frame = append(frame, input...)
	}
	return frame
}

// PlayerInput returns the input of a player, counted from 0, in a frame made
// by [PackInputs]. It returns nil if the frame is too short or malformed, so
// it is safe on bytes from the network.
func PlayerInput(frame []byte, player int) []byte {
	for ; player >= 0; player-- {
		length, n := binary.Uvarint(frame)
		if n <= 0 || length > uint64(len(frame)-n) {
			break
		}
		end := n + int(length)
		if player == 0 {
			return frame[n:end:end]
		}
		frame = frame[end:]
	}
	return nil
}
