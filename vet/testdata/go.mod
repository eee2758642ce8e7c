module example.com/game

go 1.26.0

require (
	example.com/lib v0.0.0
	github.com/laige-go/laige v0.0.0
)

replace example.com/lib => ./lib

replace github.com/laige-go/laige => ./engine
