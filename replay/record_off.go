//go:build laige_norecord

package replay

// The tag stands for a release build of the C++ engine, which cannot record.
const canRecord = false
