package testserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificates is a private authority and a certificate that it issued for localhost and 127.0.0.1.
type Certificates struct {
	// CA is PEM text.
	CA                        string
	CAFile, CertFile, KeyFile string
	// BundleFile holds the certificate and its key.
	BundleFile string
}

// NewCertificates writes a fresh set into dir.
func NewCertificates(t testing.TB, dir string) Certificates {
	t.Helper()
	issue := func(template, issuer *x509.Certificate, issuerKey *ecdsa.PrivateKey) ([]byte, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		Must(t, err)
		if issuerKey == nil {
			issuerKey = key
		}
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
		der, err := x509.CreateCertificate(rand.Reader, template, issuer, &key.PublicKey, issuerKey)
		Must(t, err)
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), key
	}
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		Must(t, os.WriteFile(path, content, 0o600))
		Own(t, path)
		return path
	}

	authority := &x509.Certificate{Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	authorityPEM, authorityKey := issue(authority, authority, nil)
	certPEM, key := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, authority, authorityKey)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	Must(t, err)
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	return Certificates{
		CA: string(authorityPEM), CAFile: write("ca.pem", authorityPEM), CertFile: write("server.pem", certPEM),
		KeyFile: write("server.key", keyPEM), BundleFile: write("bundle.pem", append(certPEM, keyPEM...)),
	}
}
