package gobuild

import "testing"

func TestOnlyANewerLanguageIsRefused(t *testing.T) {
	for theirs, refused := range map[string]bool{
		"go1.26.0\n": false, "go1.26.9": false, "go1.25.1": false, "": false,
		"go1.27.0\n": true, "go1.27rc1": true, "go1.28.1 X:arenas": true, "go1.27.1-X:arenas": true,
	} {
		if err := compareVersions("go1.26.8", theirs); (err != nil) != refused {
			t.Errorf("%q gives %v", theirs, err)
		}
	}
}
