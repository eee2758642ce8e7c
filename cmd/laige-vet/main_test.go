//go:build !js

package main

import (
	"testing"

	"github.com/laige-go/laige/internal/dev/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, map[string]func(){"laige-vet": main}) }

func TestScripts(t *testing.T) { scripttest.Run(t, "testdata") }
