//go:build !laige_norecord

package replay

const canRecord = true
