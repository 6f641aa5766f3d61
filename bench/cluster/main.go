//go:build unix

// Command cluster measures what replication costs and what a second shard gains, all on this machine.
//
//	go run ./bench/cluster
package main

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

var rows = flag.Int("rows", 2_000_000, "rows to copy in each run")

const (
	copiers = 4
	trades  = "@shard(by = sym) " + served.Stream

	// light leaves most of the work to the decoding and the log, and heavy to the engine.
	light = "from trades select sym, sum(size) as volume group by sym having volume < 0 insert into totals;"
	heavy = `partition with (sym of trades) begin
		from trades#window.length(100) select sym, price, avg(price) as mean, max(price) as high, stddev(price) as spread insert into #stats;
		from every a=#stats[price > mean], b=#stats[price > a.price], c=#stats[price > b.price and price >= high]
		select c.sym, c.price insert into breakouts;
	end;`
)

// setup is a way to run a job.
type setup struct {
	name, job string
	nodes     int // 0 is one server in memory
	flags     string
	inserts   bool // whether inserts of one row are timed too
}

func main() {
	served.Main(func(dir string) error {
		copies := served.Trades(*rows, func(row int) int { return row * 7919 % 5000 })
		fmt.Println("| Setup | `copy`, million rows/s | CPU of all servers, µs a row | Inserts a second, 1 and 16 clients |\n|---|---|---|---|")
		for i, s := range []setup{
			{"Sums, in memory", light, 0, "", true},
			{"Sums, `--data`", light, 1, "", true},
			{"Sums, 3 nodes", light, 3, "", true},
			{"Patterns, in memory", heavy, 0, "", false},
			{"Patterns, in memory, 1 shard", heavy, 0, "--shards 1", false},
			{"Patterns, in memory, 2 shards", heavy, 0, "--shards 2", false},
			{"Patterns, 3 nodes", heavy, 3, "", false},
			{"Patterns, 3 nodes, 3 shards, no standbys", heavy, 3, "--shards 3 --standbys 0", false},
		} {
			if err := s.measure(filepath.Join(dir, fmt.Sprint(i)), copies); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
		return nil
	})
}

func (s setup) measure(dir string, copies [][]byte) error {
	var copySeconds float64
	used, err := s.with(dir+"copy", func(servers []*served.Server) (err error) {
		copySeconds, err = served.Median(func() error { return copyAtOnce(servers, copies) })
		return err
	})
	if err != nil {
		return err
	}
	inserts := ""
	if s.inserts {
		_, err := s.with(dir+"insert", func(servers []*served.Server) error {
			alone, together, err := servers[0].InsertRates()
			inserts = fmt.Sprintf("%.0f and %.0f", alone, together)
			return err
		})
		if err != nil {
			return err
		}
	}
	perRow := float64(used.Microseconds()) / float64(*rows*served.Runs())
	fmt.Printf("| %s | %.2f | %.2f | %s |\n", s.name, float64(*rows)/copySeconds/1e6, perRow, inserts)
	return nil
}

// with does work on new servers, and returns the processor time that they have used.
func (s setup) with(dir string, work func([]*served.Server) error) (used time.Duration, err error) {
	servers, err := s.start(dir)
	if err == nil {
		err = servers[0].Exec(trades + s.job)
	}
	if err == nil {
		err = work(servers)
	}
	for _, server := range servers {
		if server != nil {
			server.Stop(syscall.SIGKILL)
			used += server.Used()
		}
	}
	return used, err
}

// start returns the servers also with an error, and nil for each that has not started.
func (s setup) start(dir string) ([]*served.Server, error) {
	addresses, err := freeAddresses(max(s.nodes, 1))
	if err != nil {
		return nil, err
	}
	servers := make([]*served.Server, len(addresses))
	err = atOnce(len(servers), func(i int) (err error) {
		flags := strings.Fields(s.flags)
		if s.nodes > 0 {
			flags = append(flags, "--data", filepath.Join(dir, fmt.Sprint(i)))
		}
		if s.nodes > 1 {
			flags = append(flags, "--cluster", strings.Join(addresses, ","), "--node", addresses[i])
		}
		servers[i], err = served.StartFreshet(flags...)
		return err
	})
	return servers, err
}

func freeAddresses(n int) (addresses []string, err error) {
	for range n {
		socket, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer socket.Close()
		addresses = append(addresses, socket.Addr().String())
	}
	return addresses, nil
}

// copyAtOnce shares the copies among clients, and those among the servers. It ends when every server has caught up.
func copyAtOnce(servers []*served.Server, copies [][]byte) error {
	err := atOnce(copiers, func(i int) error {
		client, err := servers[i%len(servers)].Session()
		if err != nil {
			return err
		}
		return client.CopyAll(copies[i*len(copies)/copiers : (i+1)*len(copies)/copiers])
	})
	if err != nil {
		return err
	}
	return atOnce(len(servers), func(i int) error { return servers[i].Exec("select 1") })
}

func atOnce(n int, do func(i int) error) error {
	failures := make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { failures[i] = do(i) })
	}
	all.Wait()
	return errors.Join(failures...)
}
