package compat_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/store"
)

func TestS31StoredRevisionsAreEncryptedAndStillOpen(t *testing.T) {
	each(t, "settled/*", func(t *testing.T, r *recording) {
		n := serve(t, r)
		specs := func() (all []string) {
			for _, resource := range r.Resources {
				for _, stored := range r.Revisions {
					if stored.Labels[render.UIDLabel] != string(resource.UID) {
						continue
					}
					then, err := store.Revisions{Objects: n.engine.Kubernetes.Revisions}.Load(t.Context(), resource, stored.Labels[render.RevisionLabel])
					if err != nil {
						t.Fatal(err)
					}
					for path, value := range leaves(t, then.Spec) {
						all = append(all, resource.Name+stored.Labels[render.RevisionLabel]+path+value)
					}
				}
			}
			return slices.Sorted(slices.Values(all))
		}
		before := specs()
		n.step(t)
		if after := specs(); len(before) == 0 || !slices.Equal(before, after) {
			t.Errorf("the revisions were %q, and are %q", before, after)
		}
		for _, stored := range r.Revisions {
			if bytes.Contains(stored.Data.Raw, []byte(`"spec"`)) {
				t.Errorf("%s can still be read: %s", stored.Name, stored.Data.Raw)
			}
		}
		if store.ReadRevisionIndex(r.subject()).Unencrypted {
			t.Error("the status says that some remain unencrypted")
		}
	})
}
