package platform

import "strings"

// mediaLibraries are modules that only draw, play sound or read devices.
var mediaLibraries = []string{
	"github.com/hajimehoshi/ebiten", "github.com/hajimehoshi/oto", "github.com/ebitengine", "github.com/gen2brain/raylib-go", "github.com/veandco/go-sdl2",
	"github.com/go-gl/gl", "github.com/go-gl/glfw", "github.com/gopxl", "github.com/gdamore/tcell",
}

// MediaLibrary returns the start of an import path that shows it to be of a
// library for graphics or sound. It returns "" for any other package.
func MediaLibrary(path string) string {
	for _, library := range mediaLibraries {
		if strings.HasPrefix(path+"/", library+"/") {
			return library
		}
	}
	return ""
}
