package store_test

import (
	"testing"
	"time"

	"k8s.io/client-go/kubernetes/fake"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/store"
)

func TestS5TheLastStateExpiresOnlyAfterItsResourceIsGone(t *testing.T) {
	configMaps, owner := kube.Connect(fake.NewSimpleClientset()).ConfigMaps, ledger(`{}`)
	read := func(now time.Time) *store.LastState {
		t.Helper()
		stored, err := store.ReadLastState(t.Context(), configMaps, owner.Ref(), now)
		if err != nil {
			t.Fatal(err)
		}
		return stored
	}
	expire := func(now time.Time) {
		t.Helper()
		if err := read(now).Expire(t.Context(), now); err != nil {
			t.Fatal(err)
		}
	}
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	deleted := created.AddDate(1, 0, 0)
	expiry := deleted.Add(model.LastStateLifetime)

	if err := read(created).Write(t.Context(), owner, &model.LastState{Format: model.LastStateFormat, UID: "first", Ran: true}); err != nil {
		t.Fatal(err)
	}
	expire(deleted)
	expire(expiry.Add(-time.Second))
	if record := read(expiry.Add(-time.Second)).Record; record == nil || record.UID != "first" {
		t.Fatalf("just before its expiry, the record is %+v", record)
	}
	if record := read(expiry).Record; record != nil {
		t.Errorf("at its expiry, the record is still %+v", record)
	}
	expire(expiry)
	if _, err := configMaps.Get(t.Context(), owner.Namespace, render.LastStateName(owner.Ref())); err == nil {
		t.Error("the ConfigMap of an expired record stays")
	}
}

func TestADamagedLastStateStillSaysThatAJobRan(t *testing.T) {
	owner := ledger(`{}`)
	for _, text := range []string{``, `{"format":1000}`, `{"format":1,"jobs":[null]}`} {
		configMaps := kube.Connect(fake.NewSimpleClientset(render.LastState(owner, map[string]string{"last-state.json": text}))).ConfigMaps
		stored, err := store.ReadLastState(t.Context(), configMaps, owner.Ref(), time.Time{})
		if err != nil || stored.Record == nil || !stored.Record.Ran || len(stored.Record.Jobs) > 0 {
			t.Errorf("%q is read as %+v: %v", text, stored, err)
		}
	}
}
