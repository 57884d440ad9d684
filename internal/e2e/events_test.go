package e2e_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func inLake(name string) vars { return vars{"namespace": "s3://lake", "name": name} }

func copyEvent(job string, at time.Time, from, to vars) vars {
	return vars{
		"eventType": "COMPLETE", "eventTime": at, "run": vars{"runId": uuid.NewString()}, "job": vars{"namespace": "etl", "name": job},
		"inputs": []vars{from}, "outputs": []vars{to},
	}
}

func sendEvents(t *testing.T, producer gatewaytest.Client, events ...vars) {
	t.Helper()
	same(t, producer.Do(http.MethodPost, "/api/v1/lineage/batch", events).Status, http.StatusNoContent)
}

func inputsOfJobs(admin gatewaytest.Client) []string {
	return texts(admin.Must(`{ tenant { jobs { nodes { ... on Job { inputs { name } } } } } }`).Get("@dig:name"))
}

func TestEventsThatOnceLostLineage(t *testing.T) {
	server := gatewaytest.Serve(t)
	t.Run("dated in the future", func(t *testing.T) {
		admin := server.NewTenant("future")
		sendEvents(t, admin, copyEvent("load", time.Now().AddDate(70, 0, 0), inLake("old"), inLake("out")))
		sendEvents(t, admin, copyEvent("load", time.Now().Truncate(time.Second), inLake("new"), inLake("out")))
		same(t, inputsOfJobs(admin), []string{"new"})
	})
	t.Run("mapped tasks", func(t *testing.T) {
		admin := server.NewTenant("mapped")
		events := make([]vars, 300)
		for i := range events {
			events[i] = copyEvent("load", time.Now(), inLake(fmt.Sprint("part", i)), inLake("out"))
			events[i]["run"].(vars)["facets"] = vars{"parent": vars{"run": vars{"runId": "the DAG's run"}}}
		}
		sendEvents(t, admin, events...)
		same(t, len(inputsOfJobs(admin)), len(events))
	})
	t.Run("the lineage facet", func(t *testing.T) {
		admin := server.NewTenant("facet")
		event, output := copyEvent("load", time.Now(), nil, nil), inLake("out")
		output["facets"] = vars{
			"lineage":       vars{"inputs": []vars{inLake("right")}},
			"columnLineage": vars{"dataset": []vars{{"namespace": "s3://lake", "name": "wrong", "field": "a"}}},
		}
		event["inputs"], event["outputs"] = nil, []vars{output}
		sendEvents(t, admin, event)
		same(t, inputsOfJobs(admin), []string{"right"})
	})
	t.Run("a signed name", func(t *testing.T) {
		admin := server.NewTenant("signed")
		sendEvents(t, admin, copyEvent("load", time.Now(), vars{"namespace": "https://h", "name": "/export.csv?X-Amz-Signature=S3CRET"}, inLake("out")))
		same(t, inputsOfJobs(admin), []string{"/export.csv"})
		gatewaytest.Lacks(t, everythingIn(t, server.Data), "S3CRET")
	})
}

func TestTheEventsOfABatchShareOneBound(t *testing.T) {
	admin := gatewaytest.Serve(t).NewTenant("acme")
	output := inLake("out")
	output["facets"] = vars{"schema": vars{"fields": []vars{{"name": strings.Repeat("a", 1000), "fields": slices.Repeat([]vars{{"name": "b"}}, 900)}}}}
	swelling := copyEvent("swelling", time.Now(), inLake("in"), output)
	events := append(slices.Repeat([]vars{swelling}, 20), copyEvent("plain", time.Now(), inLake("in"), inLake("copy")))
	reply := admin.Do(http.MethodPost, "/api/v1/lineage/batch", events)
	same(t, reply.Get("summary.successful").Int(), 3)
	contains(t, reply.Get("failed_events.0.reason").Str, "expands")
}

func TestDeletingJobsMakesRoomUnderTheQuota(t *testing.T) {
	admin := gatewaytest.Serve(t, "--lineage-quota-mb", "1").NewTenant("acme")
	large := func(job string) vars {
		fields, output := make([]vars, 400), inLake(job)
		for i := range fields {
			fields[i] = vars{"name": fmt.Sprint("f", i), "description": strings.Repeat("x", 750)}
		}
		output["facets"] = vars{"schema": vars{"fields": fields}}
		return copyEvent(job, time.Now(), inLake("in"), output)
	}
	sendEvents(t, admin, large("first"))
	refused := admin.Do(http.MethodPost, "/api/v1/lineage", large("second"))
	same(t, refused.Status, http.StatusRequestEntityTooLarge)
	contains(t, refused.Body, "LIMIT_EXCEEDED", "quota of 1 MiB", "deleteJob")

	const deleteJob = `mutation { deleteJob(urn: "urn:schemagate:job:etl:first") }`
	same(t, admin.NewKey("EDITOR").Try(deleteJob).Code(), "FORBIDDEN")
	same(t, admin.Must(deleteJob).Get("deleteJob").Bool(), true)
	same(t, admin.Must(`{ search(text: "first") { totalCount } }`).Get("search.totalCount").Int(), 0)
	sendEvents(t, admin, large("second"))
}

func TestAYearlyJobStillFailsTheCheck(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, `create table orders (id int)`)
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("shop", database.Config, vars{"aliases": []string{"db:5432"}})
	admin.Pull("shop")
	sendEvents(t, admin, copyEvent("yearly", time.Now(), vars{"namespace": "postgres://db:5432", "name": database.Config.Database + ".public.orders"}, inLake("out")))

	server.Stop(syscall.SIGTERM)
	store, err := sql.Open("sqlite", filepath.Join(server.Data, "store.db"))
	must(t, err)
	_, err = store.Exec(`update lineage_records set received_at = received_at - ?`, (401 * 24 * time.Hour).Microseconds())
	must(t, err)
	must(t, store.Close())
	admin = admin.At(server.Start().URL)

	migration := gatewaytest.WriteFile(t, "drop.sql", `drop table orders`)
	for _, command := range [][]string{{"impact", "shop", "orders"}, {"check", "--connection", "shop", migration}} {
		outcome := run(admin.Command(command...))
		same(t, outcome.Code, 1)
		contains(t, outcome.Stdout, "job yearly (uncertain; last heard of 401 days ago)")
	}
}
