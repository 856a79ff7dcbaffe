package flinkconf

// The keys that more than one kind of resource reads or writes.
const (
	NamespaceKey   = "kubernetes.namespace"
	ClusterIDKey   = "kubernetes.cluster-id"
	ChangelogKey   = "state.changelog.enabled"
	HAClusterIDKey = "high-availability.cluster-id"
	HAFolderKey    = "high-availability.storageDir"

	RPCAddressKey      = "jobmanager.rpc.address"
	RPCPortKey         = "jobmanager.rpc.port"
	HAPortKey          = "high-availability.jobmanager.port"
	BlobPortKey        = "blob.server.port"
	QueryPortKey       = "query.server.port"
	RESTPortKey        = "rest.port"
	RESTBindPortKey    = "rest.bind-port"
	TaskManagerPortKey = "taskmanager.rpc.port"

	SlotsKey           = "taskmanager.numberOfTaskSlots"
	VertexOverridesKey = "pipeline.jobvertex-parallelism-overrides"
	ParallelismKey     = "parallelism.default"
	SchedulerKey       = "jobmanager.scheduler"
	SchedulerModeKey   = "scheduler-mode"
	ClassPathKey       = "pipeline.classpaths"
	// UploadFolderKey names the parent of the only folder from which Flink runs a jar over REST.
	UploadFolderKey = "web.upload.dir"
	// SubmitKey turns on and off the part of the REST API that takes and runs jars.
	SubmitKey = "web.submit.enable"
)

// MaxParallelism is Flink's own limit.
const MaxParallelism = 1 << 15
