package dial

import (
	"net/http"
	"time"
)

// HTTPClient dials under the policy and gives each request the time limit. It follows no redirect,
// which could carry a credential elsewhere, and uses no proxy, which would hide the real address.
func (p Policy) HTTPClient(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport:     &http.Transport{DialContext: p.NetDialer().DialContext, ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second},
	}
}
