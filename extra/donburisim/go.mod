// This is a module of its own, so that a game that uses it gains no other dependency.
module github.com/laige-go/laige/extra/donburisim

go 1.26.0

replace github.com/laige-go/laige => ../../

require (
	github.com/laige-go/laige v0.0.0-00010101000000-000000000000
	github.com/yohamta/donburi v1.15.4
)

require (
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/klauspost/cpuid/v2 v2.2.10 // indirect
	github.com/zeebo/xxh3 v1.1.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)
