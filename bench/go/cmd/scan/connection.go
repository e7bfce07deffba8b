package main

import (
	"crypto/tls"
	"crypto/x509"
	"flag"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

var (
	caFile   = flag.String("ca", "", "the CA's PEM file, to connect with TLS and SCRAM-SHA-512")
	user     = flag.String("user", "", "the SCRAM user")
	password = flag.String("password", "", "the SCRAM password")
)

// connection gives the options that reach the brokers.
func connection() ([]kgo.Opt, error) {
	seeds := kgo.SeedBrokers(strings.Split(*bootstrap, ",")...)
	if *caFile == "" {
		return []kgo.Opt{seeds}, nil
	}
	ca, err := os.ReadFile(*caFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	return []kgo.Opt{
		seeds,
		kgo.DialTLSConfig(&tls.Config{RootCAs: roots, ClientSessionCache: tls.NewLRUClientSessionCache(0)}),
		kgo.SASL(scram.Auth{User: *user, Pass: *password}.AsSha512Mechanism()),
	}, nil
}
