// Package bench measures the real binary through HTTP, beside its floors and peers. It holds only
// benchmarks, which `make bench` runs; docs/performance.md has the method.
package bench
