package inbound

import (
	"net/http/httputil"
	"sync"
)

// Buffers are for proxies, each of which would otherwise allocate one for every response.
var Buffers httputil.BufferPool = &buffers{}

type buffers struct{ pool sync.Pool }

const bufferSize = 32 << 10

func (b *buffers) Get() []byte {
	if spare, found := b.pool.Get().(*[bufferSize]byte); found {
		return spare[:]
	}
	return make([]byte, bufferSize)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put((*[bufferSize]byte)(buffer)) }
