package dburl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// systemAuthorities is libpq's word for the system's own, in place of a file.
const systemAuthorities = "system"

// The wishes that are no mode of their own.
const (
	// tlsOn leaves it to the other parameters whether the certificate is checked.
	tlsOn sources.TLSMode = "on"
	// tlsOptional lets other clients fall back to plain text.
	tlsOptional sources.TLSMode = "optional"
)

// tlsWishes are what an address's parameters say.
type tlsWishes struct {
	mode sources.TLSMode
	// check is TLSVerified or TLSUnverified where a parameter of its own says so.
	check sources.TLSMode
}

var tlsWords = map[sources.TLSMode]string{
	sources.TLSVerified:   "verified verifyfull verifyca verifyidentity strict",
	sources.TLSUnverified: "unverified require required skipverify noverify",
	sources.TLSDisabled:   "disabled disable false 0 no off none",
	tlsOn:                 "true 1 yes on mandatory",
	tlsOptional:           "prefer preferred allow optional",
}

func tlsWish(value string) sources.TLSMode {
	if strings.HasPrefix(value, "{") { // Node's drivers take an object.
		if strings.Contains(plainName(value), `"rejectunauthorized":false`) {
			return sources.TLSUnverified
		}
		return tlsOn
	}
	for mode, words := range tlsWords {
		if strings.Contains(" "+words+" ", " "+plainName(value)+" ") {
			return mode
		}
	}
	return ""
}

var errTLSContradiction = errors.New("the URL's TLS parameters contradict each other: keep one")

// setTLS reports whether the parameter is about TLS.
func (a *address) setTLS(plain, name, value string) (known bool, err error) {
	checkIf := func(holds bool) {
		a.tls.check = sources.TLSUnverified
		if holds {
			a.tls.check = sources.TLSVerified
		}
	}
	switch wish := tlsWish(value); plain {
	case "tls", "ssl", "sslmode", "encrypt", "usessl":
		if wish == "" {
			return true, fmt.Errorf("%s must be verify-full, require, prefer or disable", name)
		}
		return true, a.tls.add(wish)
	case "requiressl":
		if wish == tlsOn {
			return true, a.tls.add(wish)
		}
	case "sslrootcert", "sslca", "tlscafile", "rootcertificate", "certificate", "sslcert": // With no key, sslcert is Prisma's word for the authority.
		if plain != "sslcert" || a.caFile == "" {
			a.caFile = value
		}
	case "trustservercertificate", "tlsallowinvalidcertificates", "tlsinsecure":
		checkIf(wish != tlsOn)
	case "verifyservercertificate", "sslverifycert", "sslverifyidentity":
		checkIf(wish != sources.TLSDisabled)
	case "sslaccept":
		checkIf(value != "accept_invalid_certs")
		return true, a.tls.add(tlsOn)
	case "channelbinding":
		// It guards against a server in the middle. The driver cannot demand it, and a checked certificate does the same.
		if wish == sources.TLSUnverified {
			checkIf(true)
			return true, a.tls.add(tlsOn)
		}
	default:
		return false, nil
	}
	return true, nil
}

func (w *tlsWishes) add(wish sources.TLSMode) error {
	switch {
	case w.mode == "" || w.mode == wish:
		w.mode = wish
	case w.mode == sources.TLSDisabled || wish == sources.TLSDisabled:
		return errTLSContradiction
	case w.mode == tlsOptional, w.mode == tlsOn && wish != tlsOptional:
		w.mode = wish
	case wish != tlsOn && wish != tlsOptional:
		return errTLSContradiction
	}
	return nil
}

// tlsModes settles on a mode, which is empty for the default, and on one to try if the server refuses that.
func (a *address) tlsModes() (mode, other sources.TLSMode) {
	wish, check := a.tls.mode, a.tls.check
	switch {
	case a.socket != "" && (a.dialect == sources.PostgreSQL || wish == "" || wish == tlsOptional):
		return sources.TLSDisabled, "" // PostgreSQL never speaks TLS over a socket.
	case wish == sources.TLSDisabled:
		return wish, ""
	case wish == sources.TLSVerified, a.caFile != "" && check != sources.TLSUnverified:
		return sources.TLSVerified, ""
	case wish == tlsOn:
		return cmp.Or(check, sources.TLSVerified), ""
	case wish == sources.TLSUnverified, wish == tlsOptional && !a.onLoopback():
		return cmp.Or(check, sources.TLSUnverified), ""
	case wish == tlsOptional:
		return cmp.Or(check, sources.TLSUnverified), sources.TLSDisabled
	case a.onLoopback():
		return "", cmp.Or(check, sources.TLSUnverified)
	}
	return check, ""
}
