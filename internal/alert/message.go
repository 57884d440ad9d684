package alert

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
)

// Delivery is one message that waits for one webhook.
type Delivery struct {
	// Revision is the ledger's as it was queued. With Position, it orders a webhook's deliveries.
	Revision int64
	Position int
	// ID is the same at every attempt.
	ID        string
	CreatedAt time.Time
	Body      string
}

// message is the body of a request.
type message struct {
	ID      string    `json:"id"`
	Event   string    `json:"event"`
	At      time.Time `json:"at"`
	Tenant  string    `json:"tenant"`
	Kind    Kind      `json:"kind"`
	Subject string    `json:"subject"`
	Message string    `json:"message"`
	Owner   string    `json:"owner,omitempty"`
	Since   time.Time `json:"since"`
	// Text is what Slack shows. Markup is always false, so that it shows _ * ~ and ` as they are.
	Text   string `json:"text"`
	Markup bool   `json:"mrkdwn"`
}

// slackEscapes disarms mentions and links, which are written between angle brackets.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (s *Service) queue(ctx context.Context, tenant *catalog.Tenant, endpoint *Endpoint, revision int64, opened, cleared []Entry) error {
	now := s.now()
	var deliveries []Delivery
	for i, entry := range slices.Concat(cleared, opened) {
		event, text := "alert.opened", fmt.Sprintf("[%s] %s %.500s: %.2000s", tenant.Slug, entry.Kind, entry.Subject, entry.Message)
		if i < len(cleared) {
			event, text = "alert.cleared", fmt.Sprintf("[%s] Cleared: %s %.500s", tenant.Slug, entry.Kind, entry.Subject)
		}
		id := "msg_" + auth.NewID()
		body, err := json.Marshal(message{
			ID: id, Event: event, At: now, Tenant: tenant.Slug,
			Kind: entry.Kind, Subject: entry.Subject, Message: entry.Message, Owner: entry.Owner, Since: entry.Since,
			Text: slackEscapes.Replace(fmt.Sprintf("%s\nOwner: %.500s", text, cmp.Or(entry.Owner, "none"))),
		})
		if err != nil {
			return err
		}
		deliveries = append(deliveries, Delivery{Revision: revision, Position: i, ID: id, CreatedAt: now, Body: string(body)})
	}
	return s.store.QueueDeliveries(ctx, endpoint, deliveries)
}
