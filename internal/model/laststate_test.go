package model

import (
	"encoding/json"
	"testing"
)

func TestS31TheLastStateHasNoPassword(t *testing.T) {
	for path, want := range map[string]string{
		"ftp://flink:hunter2@files/chk-1":     "ftp://flink@files/chk-1",
		"abfss://state@account.net:443/chk-1": "abfss://state@account.net:443/chk-1",
		"hdfs://namenode:8020/a@b/chk-1":      "hdfs://namenode:8020/a@b/chk-1",
	} {
		record := &LastState{Jobs: []*Job{{From: SavepointAt(path)}}}
		var stored LastState
		if err := json.Unmarshal([]byte(record.Encode()), &stored); err != nil {
			t.Fatal(err)
		}
		if got := stored.Jobs[0].From.Path; got != want || stored.Digest() != record.Digest() {
			t.Errorf("got %s with the digest %s, want %s with %s", got, stored.Digest(), want, record.Digest())
		}
	}
}
