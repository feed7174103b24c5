package config

import (
	"math"
	"reflect"
	"time"
)

const (
	minDuration = Duration(10 * time.Millisecond) // a shorter timer would spin
	maxDuration = 3650 * day                      // sums of durations must not overflow
	maxSize     = 1 * GiB                         // each is held in memory
)

func (c *checker) limits(limits Limits, at path) {
	for _, f := range fieldsOf(reflect.ValueOf(limits)) {
		switch value := f.value.Interface().(type) {
		case Duration:
			c.duration(value, at.to(f.key))
		case Size:
			least := Size(1)
			if f.key == "request_size" {
				least = KiB // room for the request that raises it again
			}
			within(c, value, least, maxSize, at.to(f.key))
		case int:
			least, most := 1, math.MaxInt32
			switch f.key {
			case "function_name_length":
				least, most = 16, 64
			case "json_depth":
				least, most = 8, 10_000
			}
			within(c, value, least, most, at.to(f.key))
		}
	}
}

func (c *checker) duration(d Duration, at path) { within(c, d, minDuration, maxDuration, at) }

// within lets zero pass, which stands for the default.
func within[T ~int | ~int64](c *checker, value, least, most T, at path) {
	if value != 0 && (value < least || value > most) {
		c.add(at, "must be from %v to %v", least, most)
	}
}
