module example.com/game

go 1.26.0

require github.com/laige-go/laige v0.0.0

replace github.com/laige-go/laige => ./engine
