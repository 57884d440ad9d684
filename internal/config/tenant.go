package config

import (
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/producers"
)

func (l *loader) tenants(root *node) (tenants []tenant) {
	file := l.object(root, "the file", "tenants")
	if file == nil {
		return nil
	}
	// A file that was cut short must not release everything.
	if value := root.keys["tenants"].node; value == nil && file.meant == nil || value != nil && value.shape == nothing {
		l.fail(file.lineOf("tenants"), "the file lists no tenants; to release all that it declared, write tenants: []")
	}
	slugs := map[string]int{}
	for _, item := range file.items("tenants") {
		o := l.object(item, "a tenant", "slug", "name", "allowedNetworks", "connections", "biSources", "producers", "webhooks", "assign")
		if o == nil {
			continue
		}
		t := tenant{slug: o.name("slug", catalog.CheckSlug, slugs), name: o.label("name")}
		t.allowedNetworks = o.texts("allowedNetworks", func(text string) error {
			_, err := catalog.ParseNetwork(text)
			return err
		})
		t.connections = l.connections(o.items("connections"))
		t.biSources = l.biSources(o.items("biSources"), t.connections)
		t.producers = l.producers(o.items("producers"))
		t.webhooks = l.webhooks(o.items("webhooks"))
		t.assignments = o.assignments()
		tenants = append(tenants, t)
	}
	return tenants
}

// label reads a short line of text, such as an owner.
func (o *object) label(key string) string {
	text := o.text(key)
	o.check(o.lineOf(key), catalog.CheckLine(key, text))
	return text
}

func (l *loader) biSources(items []*node, connections map[string]catalog.Settings) map[string]bi.Settings {
	declared, names := map[string]bi.Settings{}, map[string]int{}
	for _, item := range items {
		o := l.object(item, "a BI source", "name", "tool", "url", "user", "secret", "caCertificate", "owner", "pull")
		if o == nil {
			continue
		}
		o.require("tool", "url", "secret")
		settings := bi.Settings{
			Tool: bi.Tool(strings.ToUpper(o.text("tool"))), URL: o.setting("url"), User: o.setting("user"), Secret: o.secret("secret"),
			CACertificate: o.setting("caCertificate"), Owner: o.label("owner"),
		}
		var afterLine int
		settings.Pull, afterLine = o.pull(sharedPullKeys)
		l.checkAfter(afterLine, settings.Pull, connections)
		declared[o.name("name", catalog.CheckName, names)] = settings
		// The settings are checked together, so each is tried among ones that are known to pass.
		valid := bi.Settings{Tool: bi.Metabase, URL: "https://bi.example.com", Secret: "key"}
		checkKeys(o, valid, settings, (*bi.Settings).Check, map[string]func(to, from *bi.Settings){
			"tool":          func(to, from *bi.Settings) { to.Tool, to.User = from.Tool, "user" },
			"url":           func(to, from *bi.Settings) { to.URL = from.URL },
			"caCertificate": func(to, from *bi.Settings) { to.CACertificate = from.CACertificate },
		})
		if o.sound() {
			l.check(o.line, settings.Check())
		}
	}
	return declared
}

func (l *loader) producers(items []*node) (declared []producers.Producer) {
	namespaces := map[string]int{}
	for _, item := range items {
		o := l.object(item, "a producer", "namespace", "owner", "threshold", "maxSilence", "count")
		if o == nil {
			continue
		}
		checkNamespace := func(namespace string) error { return (&producers.Producer{Namespace: namespace}).Check() }
		producer := producers.Producer{
			Namespace: o.name("namespace", checkNamespace, namespaces), Owner: o.label("owner"),
			Threshold: o.share("threshold"), MaxSilence: o.duration("maxSilence"), Count: o.runCount(),
		}
		if o.sound() {
			l.check(o.lineOf("count"), producer.Check())
		}
		declared = append(declared, producer)
	}
	return declared
}

func (o *object) share(key string) *float64 {
	text := o.text(key)
	if text == "" {
		return nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		share /= 100
	}
	if valid := err == nil && 0 <= share && share <= 1; !valid {
		o.fail(o.lineOf(key), "%s must be a share such as 5%% or 0.05", key)
	}
	return &share
}

func (o *object) runCount() *producers.RunCount {
	value := o.get("count")
	if value == nil {
		return nil
	}
	count := o.object(value, "a count", append([]string{"airflow", "query", "schedule", "timezone"}, databaseKeys...)...)
	if count == nil {
		return nil
	}
	plan := count.timetable()
	count.checkPlan(plan)
	return &producers.RunCount{
		Database: count.database(), Airflow: count.boolean("airflow"), Query: count.text("query"), Schedule: plan.Schedule, Timezone: plan.Timezone,
	}
}

func (l *loader) webhooks(items []*node) (webhooks []alert.Webhook) {
	names := map[string]int{}
	for _, item := range items {
		o := l.object(item, "a webhook", "name", "url", "secret")
		if o == nil {
			continue
		}
		o.require("url")
		webhook := alert.Webhook{Name: o.name("name", catalog.CheckName, names), URL: o.secret("url"), Secret: o.secret("secret")}
		if webhook.URL != "" {
			l.check(o.lineOf("url"), alert.CheckURL(webhook.URL))
		}
		l.check(o.lineOf("secret"), alert.CheckSecret(webhook.Secret))
		webhooks = append(webhooks, webhook)
	}
	return webhooks
}
