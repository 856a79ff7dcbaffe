package flinkclient_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/flinkclient"
)

// The texts are those of Flink 1.20.0 and 2.1.0.
func TestS27AnErrorOfMainIsToldFromOtherRefusals(t *testing.T) {
	const second = "org.apache.flink.util.FlinkRuntimeException: Cannot have more than one execute() or executeAsync() call in a single environment."
	for reply, inMain := range map[string]bool{
		handled(inRun(second)...): true,
		handled(inRun("org.apache.flink.table.api.TableException: Failed to execute sql", second)...): true,
		handled(rest + "Jar file /jars/job.jar does not exist"):                                       false,
	} {
		client, _ := serve(t, http.StatusBadRequest, reply)
		err := client.Run(t.Context(), flinkclient.Submission{Program: flinkclient.Program{Jar: "job.jar"}, JobID: jobID})
		if got, ok := errors.AsType[*flinkclient.Error](err); !ok || !errors.Is(err, flinkclient.ErrRefused) || got.InMain != inMain {
			t.Errorf("got %+v, want a refusal with InMain %t", got, inMain)
		}
	}
}

func TestS27ADroppedJobIsFoundInTheLog(t *testing.T) {
	const executor = "2026-01-01 00:00:00,000 INFO  org.apache.flink.client.deployment.application.executors.EmbeddedExecutor [] - Job "
	start := strings.Repeat("x", 100_000) + "\n" + executor + jobID + " is submitted.\n"
	const elected = "DefaultDispatcherRunner was granted leadership with leader id 1.\n"
	received := func(what, name string) string {
		return "Received " + what + " submission '" + name + "' (" + jobID + ").\n"
	}
	for _, row := range []struct {
		name    string
		status  int
		log     string
		dropped bool
	}{
		{"one job", http.StatusOK, start, false},
		{"two", http.StatusOK, start + executor + jobID + " was recovered successfully.\n", true},
		{"two of another program", http.StatusOK, start + executor + strings.Repeat("f", 32) + " was recovered successfully.\n", false},
		{"one, over two elections", http.StatusOK, elected + start + elected + executor + jobID + " was recovered successfully.\n", false},
		{"two, after one", http.StatusOK, elected + start + executor + jobID + " was recovered successfully.\n", true},
		{"a client's retry", http.StatusOK, received("JobGraph", "a") + received("JobGraph", "a"), false},
		{"two from a client", http.StatusOK, received("JobGraph", "a") + received("JobGraph", "b"), true},
		{"two from a client of Flink 2", http.StatusOK, received("job", "a") + received("job", "b"), true},
		{"no log", http.StatusNotFound, `{"errors":["This file does not exist in JobManager log dir."]}`, false},
	} {
		client, _ := serve(t, row.status, row.log)
		if err := client.CheckSingleJob(t.Context(), jobID); errors.Is(err, flinkclient.ErrRefused) != row.dropped || !row.dropped && err != nil {
			t.Errorf("%s: got %v", row.name, err)
		}
	}
}

func TestS33AnErrorDoesNotGiveTheNameOfAJarAway(t *testing.T) {
	client, _ := serve(t, http.StatusBadRequest, handled(rest+"Jar file /sluice/jars/flink-web-upload/0a1b.jar does not exist"))
	program := flinkclient.Program{Jar: "0a1b.jar", Title: "orders.jar"}
	for _, err := range []error{client.Plan(t.Context(), program), client.Run(t.Context(), flinkclient.Submission{Program: program})} {
		if err == nil || !strings.HasSuffix(err.Error(), "Jar file orders.jar does not exist") {
			t.Errorf("got %v", err)
		}
	}
}
