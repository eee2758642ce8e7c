package graph

import (
	"bytes"
	"slices"
	"sync"
)

// recentTypes has the latest tables of types that were parsed. An image's types rarely
// change from one tick to the next, and a real game's take longer to parse than its values.
var recentTypes struct {
	sync.Mutex
	tables [4]typeTable
	next   int
}

type typeTable struct {
	encoded []byte
	types   []*Type
}

// maxCachedTypes is the size of the largest table that is kept.
const maxCachedTypes = 1 << 20

// knownTypes is parseTypes, but graphs may share the result.
func knownTypes(encoded []byte) ([]*Type, error) {
	recentTypes.Lock()
	defer recentTypes.Unlock()
	for _, table := range recentTypes.tables {
		if table.types != nil && bytes.Equal(table.encoded, encoded) {
			return table.types, nil
		}
	}
	types, err := parseTypes(encoded)
	if err == nil && len(encoded) <= maxCachedTypes {
		recentTypes.tables[recentTypes.next] = typeTable{slices.Clone(encoded), types}
		recentTypes.next = (recentTypes.next + 1) % len(recentTypes.tables)
	}
	return types, err
}
