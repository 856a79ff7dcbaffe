# The logic is in hack/. `make help` describes the targets.
TARGETS += help
TARGETS += build
TARGETS += image
TARGETS += image-push
TARGETS += dist
TARGETS += generate
TARGETS += lint
TARGETS += test
TARGETS += test-unit
TARGETS += test-integration
TARGETS += test-e2e
TARGETS += test-full
TARGETS += sim
TARGETS += sim-guards
TARGETS += chaos
TARGETS += bench
TARGETS += bench-fleet
TARGETS += bench-autoscaler
TARGETS += demo
TARGETS += lab-up
TARGETS += down

# Only the command line counts: a stray CONTEXT in the environment must not choose a cluster.
flag = $(if $(and $(filter command,$(origin $2)),$($2)),-$1 '$($2)')

# hack is compiled as it compiles all else, so that they share a build cache.
export CGO_ENABLED = 0

.PHONY: $(TARGETS)
.NOTPARALLEL:
$(TARGETS):
	@go run -trimpath ./hack $@ $(call flag,context,CONTEXT) $(call flag,runs,RUNS) $(call flag,parts,PARTS) $(call flag,image,IMAGE) $(call flag,arch,ARCH) $(call flag,version,VERSION) $(call flag,platforms,PLATFORMS) $(call flag,rows,ROWS) $(call flag,apache,APACHE) $(call flag,lyft,LYFT) $(call flag,spotify,SPOTIFY) $(call flag,spotify-crd,SPOTIFY_CRD)
