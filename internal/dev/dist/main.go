// Dist builds the release archives and their checksums. Run it with make dist.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: dist VERSION DIR [OS/ARCH...]")
	}
	if len(os.Args) > 3 {
		platforms = os.Args[3:]
	}
	if err := release(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// release writes an archive for each platform into dir, and then SHA256SUMS.
func release(version, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		name, archive, err := build(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive, 0o666); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	fmt.Print(&sums)
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums.Bytes(), 0o666)
}

// build returns the file name and the contents of one platform's archive.
func build(version, platform string) (name string, archive []byte, err error) {
	staging, err := os.MkdirTemp("", "laige-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(staging)
	goos, goarch, _ := strings.Cut(platform, "/")
	name = fmt.Sprintf("laige-%s-%s-%s", strings.ReplaceAll(version, "/", "-"), goos, goarch)
	if err := stage(filepath.Join(staging, name), version, goos, goarch); err != nil {
		return "", nil, err
	}
	var b bytes.Buffer
	if goos == "windows" {
		w := zip.NewWriter(&b)
		addErr := w.AddFS(os.DirFS(staging))
		closeErr := w.Close()
		return name + ".zip", b.Bytes(), cmp.Or(addErr, closeErr)
	}
	compressed := gzip.NewWriter(&b)
	w := tar.NewWriter(compressed)
	addErr := w.AddFS(os.DirFS(staging))
	tarErr := w.Close()
	gzipErr := compressed.Close()
	return name + ".tar.gz", b.Bytes(), cmp.Or(addErr, tarErr, gzipErr)
}

// stage fills a directory with the tools, the manual, the headers with their CMake package, and the binding for C#.
func stage(dir, version, goos, goarch string) error {
	for _, name := range []string{"docs", "include", "csharp/src"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(name)); err != nil {
			return err
		}
	}
	if err := os.Mkdir(filepath.Join(dir, "c"), 0o777); err != nil {
		return err
	}
	for _, name := range []string{"LICENSE", "README.md", "CMakeLists.txt", "c/CMakeLists.txt", "c/laige-config.cmake", "c/laige-scenario.cmake"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return err
		}
	}
	ldflags := "-s -X github.com/laige-go/laige/internal/cli.version=" + version
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", ldflags, "-o", dir, "./cmd/...")
	// Whatever the builder's settings, a release must run on any amd64 CPU and use no cgo.
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}
