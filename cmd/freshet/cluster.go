package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/freshet-sql/freshet/internal/server/cluster"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

// secretVariable holds what the nodes of a cluster know each other by.
const secretVariable = "FRESHET_CLUSTER_SECRET"

var clusterName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// clusterFlags are the flags that spread a server over cores and machines.
type clusterFlags struct {
	cluster.Config
	cert, key, authority string
}

func (f *clusterFlags) register(flags *pflag.FlagSet) {
	flags.IntVar(&f.Shards, "shards", 0, "split streams with @shard over this many engines")
	flags.StringSliceVar(&f.Peers, "cluster", nil, "`addresses` of all nodes, as host:port, or the URLs of your own NATS servers")
	flags.StringVar(&f.Node, "node", "", "this node's `address` in --cluster, or with URLs its name")
	flags.IntVar(&f.Standbys, "standbys", 1, "nodes that run each shard beside its owner")
	flags.IntVar(&f.Replicas, "replicas", cluster.MinPeers, "copies that a new cluster keeps of its logs")
	flags.StringVar(&f.Name, "cluster-name", "freshet", "`name` of the cluster, with which its NATS streams and subjects start")
	flags.StringVar(&f.Listen, "cluster-listen", "", "`address` to listen on for other nodes, if not that of --node")
	flags.StringVar(&f.cert, "cluster-cert", "", "PEM `file` of this node's certificate")
	flags.StringVar(&f.key, "cluster-key", "", "PEM `file` of that certificate's key")
	flags.StringVar(&f.authority, "cluster-ca", "", "PEM `file` of the authority that signs the other side's certificate")
	flags.StringVar(&f.Credentials, "cluster-creds", "", "credentials `file` for your own NATS servers")
}

func (f *clusterFlags) isCluster() bool { return len(f.Peers) > 0 }

// isSpread reports whether the server is more than one engine.
func (f *clusterFlags) isSpread() bool { return f.isCluster() || f.Shards > 0 }

func (f *clusterFlags) check(flags *pflag.FlagSet) error {
	switch {
	case f.Shards < 0 || f.Shards > shard.MaxShards:
		return fmt.Errorf("--shards is from 0 to %d", shard.MaxShards)
	case f.isSpread() && (flags.Changed("in") || flags.Changed("out")):
		return errors.New("--in and --out do not go with --cluster or --shards; use @source and @sink, or copy")
	case f.isSpread() && flags.Changed("keep-log"):
		return errors.New("--keep-log is for freshet replay, which cannot read the logs of --cluster or --shards")
	case f.isCluster():
		return f.checkCluster(flags)
	}
	for _, name := range []string{
		"node", "standbys", "replicas", "cluster-name", "cluster-listen", "cluster-cert", "cluster-key", "cluster-ca",
		"cluster-creds",
	} {
		if flags.Changed(name) {
			return fmt.Errorf("--%s needs --cluster", name)
		}
	}
	return nil
}

func (f *clusterFlags) checkCluster(flags *pflag.FlagSet) (err error) {
	switch {
	case f.Node == "" || !flags.Changed("data"):
		return errors.New("--cluster needs --node and --data")
	case f.Standbys < 0:
		return errors.New("--standbys cannot be below zero")
	case f.Replicas < 1 || f.Replicas > cluster.MaxReplicas || f.IsEmbedded() && f.Replicas > max(len(f.Peers), cluster.MinPeers):
		return fmt.Errorf("--replicas is from 1 to %d, and at most the number of servers", cluster.MaxReplicas)
	case !clusterName.MatchString(f.Name):
		return errors.New("--cluster-name has up to 64 letters, digits, hyphens and underscores")
	case (f.cert == "") != (f.key == ""):
		return errors.New("--cluster-cert and --cluster-key go together")
	}
	f.TLS, err = f.readTLS()
	if err != nil {
		return err
	}
	f.Secret = os.Getenv(secretVariable)
	err = f.Check()
	if errors.Is(err, cluster.ErrUnprotected) {
		return fmt.Errorf("%w; set %s to the same text on every node", err, secretVariable)
	}
	return err
}

func (f *clusterFlags) readTLS() (*tls.Config, error) {
	if f.cert == "" && f.authority == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.cert != "" {
		certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("cannot load --cluster-cert: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if f.authority == "" {
		return config, nil
	}
	text, err := os.ReadFile(f.authority)
	if err != nil {
		return nil, err
	}
	config.RootCAs = x509.NewCertPool()
	if found := config.RootCAs.AppendCertsFromPEM(text); !found {
		return nil, fmt.Errorf("%s has no certificate", f.authority)
	}
	return config, nil
}
