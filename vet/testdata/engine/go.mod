module github.com/laige-go/laige

go 1.26.0
