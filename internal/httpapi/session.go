package httpapi

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// The cookie holds the key and an expiry, sealed. It needs no state, works on every replica, dies
// with the key, and does not show the key to other servers on the same host name.
const (
	sessionCookie   = "schemagate_session"
	sessionLifetime = 7 * 24 * time.Hour
)

func (s *server) checkSameSite(r *http.Request) error {
	if s.crossSite.Check(r) != nil {
		return fault.New(fault.Forbidden, "another site cannot use the catalog's sign-in: send a key or a token")
	}
	return nil
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request) error {
	if err := s.checkSameSite(r); err != nil {
		return err
	}
	var body struct {
		Key string `json:"key"`
	}
	if err := decodeBody(w, r, &body); err != nil {
		return err
	}
	key := strings.TrimSpace(body.Key)
	if _, err := s.authenticate(r.Context(), key); err != nil {
		return err
	}
	sealed, err := s.Vault.Seal(r.Context(), sessionCookie, sources.Secret(fmt.Sprint(time.Now().Add(sessionLifetime).Unix(), " ", key)))
	if err != nil {
		return err
	}
	setSession(w, r, base64.RawURLEncoding.EncodeToString(sealed), int(sessionLifetime.Seconds()))
	return nil
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) error {
	err := s.checkSameSite(r)
	if err == nil {
		setSession(w, r, "", -1)
	}
	return err
}

func setSession(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	w.WriteHeader(http.StatusNoContent)
}

func (s *server) openSession(r *http.Request, cookie *http.Cookie) (key string, err error) {
	if err := s.checkSameSite(r); err != nil {
		return "", err
	}
	// Whatever fails to decode leaves no expiry, and so counts as expired.
	sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value)
	content, _ := s.Vault.Unseal(sessionCookie, sealed)
	expiryText, key, _ := strings.Cut(string(content), " ")
	if expiry, _ := strconv.ParseInt(expiryText, 10, 64); time.Now().Unix() > expiry {
		return "", fault.New(fault.Unauthenticated, "the sign-in has expired")
	}
	return key, nil
}
