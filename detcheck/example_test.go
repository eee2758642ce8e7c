package detcheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/laige-go/laige/detcheck"
)

// Compare a native build with one for arm64, and ask why if they differ.
func ExampleRun() {
	native := detcheck.Scenario{Path: "./game"}
	arm := detcheck.Scenario{Path: "./game-arm64", Launcher: []string{"qemu-aarch64"}}
	result, err := detcheck.Run(context.Background(), native, arm, detcheck.Options{Explain: true})
	if err != nil {
		log.Fatal(err)
	}
	if result.Diverged {
		fmt.Print(result.Explanation)
	}
}

func ExampleSynthetic() {
	result := detcheck.Synthetic(0x1de7c0de, 256, true, detcheck.Options{Explain: true})
	fmt.Printf("%d %016x %016x\n", result.Tick, result.A.Hash, result.B.Hash)
	fmt.Println(result.Explanation.Fields[0].Name)
	// Output:
	// 7 bc1c2c4482fb9e20 f083a4375d8bc5ed
	// body[3].x
}
