// Package model is the vocabulary that the engine and the dialects share.
//
// A dialect turns its resource into a [Spec]. The dispatcher adds the stored
// [State] and what it has [Observed], and a phase function answers with a
// [Decision]. Only the [Intent] of a Spec reaches a function, so a recorded
// [Input] is small and holds no pod template, Flink setting or argument.
package model
