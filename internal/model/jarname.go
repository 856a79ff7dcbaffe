package model

// JarNameVariable, where a JobManager's container has it, receives the name under which Flink is to have the job's jar,
// without ".jar". Only Sluice knows that name, and Flink's REST API runs no jar for a caller that cannot give it.
const JarNameVariable = "SLUICE_JAR_NAME"
