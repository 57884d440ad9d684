package alert

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/schemagate/schemagate/sources"
)

const (
	postTimeout = 10 * time.Second
	// A lease outlasts a request and the writes around it, and frees the webhook of a replica that died.
	leaseTime = time.Minute
	// A request under way at shutdown gets this long, since one that is cut off is sent again.
	shutdownGrace = 2 * time.Second
	firstRetry    = 5 * time.Second
	longestRetry  = 15 * time.Minute
	giveUpAfter   = 72 * time.Hour
)

func (s *Service) wakeSender() {
	select {
	case s.queued <- struct{}{}:
	default:
	}
}

// send gives each webhook that has deliveries a goroutine, so that one that hangs delays no other.
func (s *Service) send(ctx context.Context) {
	defer s.client.CloseIdleConnections()
	var draining sync.WaitGroup
	defer draining.Wait()
	for ticks := time.Tick(s.interval); ; {
		due, err := s.store.DueEndpoints(ctx, s.now())
		s.logSendError(ctx, err)
		for _, endpoint := range due {
			draining.Go(func() { s.logSendError(ctx, s.drain(ctx, endpoint)) })
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-s.queued:
		}
	}
}

func (s *Service) logSendError(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.logger.ErrorContext(ctx, "alerts could not be sent", "error", err)
	}
}

// drain sends a webhook's deliveries in order, until none is left, one fails, or another replica takes over.
func (s *Service) drain(running context.Context, due *Endpoint) error {
	ctx := context.WithoutCancel(running)
	posting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(running, func() { time.AfterFunc(shutdownGrace, cancel) })()
	for running.Err() == nil {
		now := s.now()
		until := now.Add(leaseTime)
		endpoint, err := s.store.LeaseEndpoint(ctx, due.TenantID, due.ID, now, until)
		if endpoint == nil || err != nil {
			return err
		}
		delivery, err := s.store.NextDelivery(ctx, endpoint)
		if delivery == nil {
			return cmp.Or(err, s.store.ReleaseEndpoint(ctx, endpoint, until, time.Time{}))
		}
		if wait, failure := s.post(posting, endpoint, delivery); failure != nil {
			return s.backOff(ctx, endpoint, until, wait, failure)
		}
		endpoint.Failures = 0
		err = s.store.Atomically(ctx, func(ctx context.Context) error {
			if err := s.store.ReleaseEndpoint(ctx, endpoint, until, time.Time{}); err != nil {
				return err
			}
			return s.store.DeleteDelivery(ctx, endpoint, delivery)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) backOff(ctx context.Context, endpoint *Endpoint, leasedUntil time.Time, askedWait time.Duration, failure error) error {
	wait := min(longestRetry, max(askedWait, firstRetry<<min(endpoint.Failures, 16)))
	endpoint.Failures++
	logger := s.logger.With("tenant_id", endpoint.TenantID, "webhook", endpoint.Name)
	logger.WarnContext(ctx, "a webhook failed", "error", failure, "failures", endpoint.Failures, "retry_in", wait)
	expired, err := s.store.ExpireDeliveries(ctx, endpoint, s.now().Add(-giveUpAfter))
	if expired > 0 {
		logger.ErrorContext(ctx, "gave up on a webhook's oldest deliveries", "count", expired)
	}
	return cmp.Or(err, s.store.ReleaseEndpoint(ctx, endpoint, leasedUntil, s.now().Add(wait)))
}

// post returns any wait that the receiver asks for. Its errors hold nothing of the URL or the reply.
func (s *Service) post(ctx context.Context, endpoint *Endpoint, delivery *Delivery) (time.Duration, error) {
	webhook, err := s.unseal(endpoint)
	if err != nil {
		return 0, err
	}
	key, err := signingKey(webhook.Secret)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(webhook.URL), strings.NewReader(delivery.Body))
	if err != nil {
		return 0, errors.New("its URL is malformed")
	}
	timestamp := strconv.FormatInt(s.now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "schemagate")
	request.Header.Set("Webhook-Id", delivery.ID)
	request.Header.Set("Webhook-Timestamp", timestamp)
	if len(key) > 0 {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(delivery.ID + "." + timestamp + "." + delivery.Body))
		request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	response, err := s.client.Do(request)
	if failure := sources.ExplainNetwork(err); failure != nil {
		return 0, failure
	} else if err != nil {
		return 0, errors.New("it gave no HTTP answer")
	}
	defer response.Body.Close()
	// A reply that is read to its end leaves the connection open for the next delivery.
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, 4<<10))
	if response.StatusCode/100 != 2 {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return time.Duration(seconds) * time.Second, fmt.Errorf("it answered %d", response.StatusCode)
	}
	return 0, nil
}
