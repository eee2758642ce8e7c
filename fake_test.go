//go:build !js

package laige_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/cli/play"
)

// fakeScenario does as its arguments say, in order. It stands in for shell
// scripts, so that the same tests run on Windows.
func fakeScenario(args []string) {
	out, tick := bufio.NewWriter(os.Stdout), 0
	stepping := os.Getenv("LAIGE_STEP") == "1"
	for i, arg := range args {
		verb, value, _ := strings.Cut(arg, "=")
		n, _ := strconv.Atoi(value)
		switch verb {
		case "ticks":
			for ; n != 0; n, tick = n-1, tick+1 {
				fmt.Fprintf(out, "%d %016x\n", tick, tick)
			}
		case "odd": // one tick with another hash
			fmt.Fprintf(out, "%d %016x\n", tick, n)
			tick++
		case "cat":
			data, _ := os.ReadFile(value)
			out.Write(data)
		case "flood":
			for {
				out.WriteString("\x1b[2J")
			}
		case "stderr":
			fmt.Fprintln(os.Stderr, value)
		case "exit":
			os.Exit(n)
		case "close":
			os.Stdout.Close()
		case "hang":
			time.Sleep(time.Minute)
		case "touch":
			os.WriteFile(value, []byte("."), 0o666)
		case "absent":
			if _, err := os.Stat(value); err == nil {
				os.Exit(9)
			}
		case "remove":
			os.Remove(value)
		case "nap":
			time.Sleep(time.Duration(n) * time.Millisecond)
		case "nth-odd": // a tick that differs on the third run only
			f, _ := os.OpenFile(value, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
			f.WriteString(".")
			info, _ := f.Stat()
			fmt.Fprintf(out, "%d %016x\n", tick, map[bool]int{true: 99, false: tick}[info.Size() == 3])
			tick++
		case "spawn": // a child that holds stdout open, and is there until killed
			child := exec.Command("fake", "beat="+value)
			child.Stdout = os.Stdout
			child.Start()
			awaitFile(value)
		case "beat":
			for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
				os.WriteFile(value, []byte("."), 0o666)
			}
		case "dead": // fails if the beat goes on
			os.Remove(value)
			time.Sleep(300 * time.Millisecond)
			if _, err := os.Stat(value); err == nil {
				os.Exit(9)
			}
		case "drain":
			io.Copy(io.Discard, os.Stdin)
		case "stepped": // under the step protocol, print a file in place of the rest
			if stepping {
				data, _ := os.ReadFile(value)
				os.Stdout.Write(data)
				bufio.NewReader(play.Commands()).ReadString('\n')
				return
			}
		case "unflushed": // under the step protocol, wait for a command with the output still buffered
			if stepping {
				out.WriteString("laige-step 1\n0 0000000000000001\n")
				bufio.NewReader(play.Commands()).ReadString('\n')
				out.Flush()
				return
			}
		case "stall": // under the step protocol, make a file and hang
			if stepping {
				os.WriteFile(value, []byte("."), 0o666)
				time.Sleep(time.Minute)
			}
		case "slow-step": // under the step protocol, take longer than any plain run
			if stepping {
				time.Sleep(time.Duration(n) * time.Millisecond)
			}
		case "without-stdin": // a launcher
			child := exec.Command(args[i+1], args[i+2:]...)
			child.Stdout = os.Stdout
			child.Run()
			return
		default:
			panic(arg)
		}
		out.Flush()
	}
}

func awaitFile(path string) {
	for range 6000 {
		if _, err := os.Stat(path); err == nil {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
