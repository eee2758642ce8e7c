//go:build !js && !laige_norecord

package replay

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/laige-go/laige/sim/prng"
)

func inputAt(tick uint64) []byte { return bytes.Repeat([]byte{byte(tick) | 1}, int(tick%97)) }

func TestMain(m *testing.M) {
	if path := os.Getenv("RECORD_UNTIL_KILLED"); path != "" {
		r := must(Create(path, identity, RecordOptions{Buffered: os.Getenv("BUFFERED") == "true", MaxBytes: 1 << 30}))
		for tick := uint64(1); ; tick++ {
			ok(r.Append(tick, inputAt(tick)))
			fmt.Println(tick)
		}
	}
	m.Run()
}

func TestKillAtRandomMoments(t *testing.T) {
	if os.Getenv("LAIGE_EMULATED") != "" {
		t.Skip("an emulated program cannot start itself")
	}
	rand := prng.New(1)
	for round := range 12 {
		path, buffered := tempPath(t), round%2 == 1
		child := exec.Command(must(os.Executable()))
		child.Env = append(os.Environ(), "RECORD_UNTIL_KILLED="+path, "BUFFERED="+strconv.FormatBool(buffered))
		appended := bufio.NewScanner(must(child.StdoutPipe()))
		ok(child.Start())
		seen := 1 + rand.Index(5000)
		for range seen {
			appended.Scan()
		}
		time.Sleep(time.Duration(rand.Index(2000)) * time.Microsecond)
		ok(child.Process.Kill())
		child.Wait()

		wantFiles(t, path, "log.tmp")
		var recovered bytes.Buffer
		kept := must(Recover(&recovered, bytes.NewReader(must(os.ReadFile(path+".tmp")))))
		want := make([][]byte, kept.Frames)
		for i := range want {
			want[i] = inputAt(uint64(i + 1))
		}
		// The buffer holds 64 KiB, which is about 1,100 of these frames.
		if lost := seen - len(want); !bytes.Equal(recovered.Bytes(), encode(identity, want...)) || (lost > 0 && !buffered) || lost > 1200 {
			t.Errorf("round %d: %d frames were appended, and the %d recovered are not their start", round, seen, len(want))
		}
	}
}
