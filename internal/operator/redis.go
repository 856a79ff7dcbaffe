package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

// redisConfig says where the locks are kept.
type redisConfig struct {
	// URL has the scheme redis or rediss, followed by +sentinel or +cluster for those. Empty means an embedded server.
	URL string
	TLS TLSFiles
}

// open does not wait for a server that is down.
func (c redisConfig) open() (client redis.UniversalClient, closeAll func(), err error) {
	if c.URL != "" {
		client, err = c.connect()
		return client, func() { _ = client.Close() }, err
	}
	embedded := miniredis.NewMiniRedis()
	embedded.ClockTTL(true)
	client = redis.NewClient(&redis.Options{
		ContextTimeoutEnabled: true,
		Dialer: func(context.Context, string, string) (net.Conn, error) {
			conn, err := embedded.Dial()
			return &pipeliningConn{Conn: conn}, err
		},
	})
	return client, func() {
		_ = client.Close()
		embedded.Close()
	}, nil
}

// pipeliningConn sends commands while their replies are read. The embedded server's pipe has no buffer,
// so it would block on its first reply while the client is still writing a long pipeline.
type pipeliningConn struct {
	net.Conn
	unsent []byte
}

func (c *pipeliningConn) Write(commands []byte) (int, error) {
	c.unsent = append(c.unsent, commands...)
	return len(commands), nil
}

func (c *pipeliningConn) Read(replies []byte) (int, error) {
	if unsent := c.unsent; len(unsent) > 0 {
		c.unsent = nil
		go func() { _, _ = c.Conn.Write(unsent) }() // A failure also fails the read.
	}
	return c.Conn.Read(replies)
}

func (c redisConfig) connect() (redis.UniversalClient, error) {
	address, err := parseURL(c.URL)
	if err != nil {
		return nil, err
	}
	var topology string
	address.Scheme, topology, _ = strings.Cut(address.Scheme, "+")
	if address.Scheme != "redis" && address.Scheme != "rediss" || address.Host == "" {
		return nil, errors.New("the URL must start with redis:// or rediss://, and name a host")
	}
	files, err := c.TLS.config()
	if err != nil {
		return nil, err
	}
	if files != nil && address.Scheme != "rediss" {
		return nil, errors.New("files for TLS are given, so the URL must start with rediss")
	}

	switch topology {
	case "":
		options, err := redis.ParseURL(address.String())
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled, options.TLSConfig = true, withFiles(options.TLSConfig, files)
		return redis.NewClient(options), nil
	case "sentinel":
		options, err := redis.ParseFailoverURL(address.String())
		if err != nil {
			return nil, err
		}
		if options.MasterName == "" {
			return nil, errors.New("a URL for Sentinel needs ?master_name=NAME")
		}
		options.ContextTimeoutEnabled, options.TLSConfig = true, withFiles(options.TLSConfig, files)
		return redis.NewFailoverClient(options), nil
	case "cluster":
		options, err := redis.ParseClusterURL(address.String())
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled, options.TLSConfig = true, withFiles(options.TLSConfig, files)
		return redis.NewClusterClient(options), nil
	default:
		return nil, fmt.Errorf("+%.20s in the URL is neither +sentinel nor +cluster", topology)
	}
}

// withFiles also has each server checked under its own name, rather than that of the first in the URL.
func withFiles(config, files *tls.Config) *tls.Config {
	if config != nil {
		config.ServerName = ""
	}
	if config != nil && files != nil {
		config.RootCAs, config.GetClientCertificate = files.RootCAs, files.GetClientCertificate
	}
	return config
}
