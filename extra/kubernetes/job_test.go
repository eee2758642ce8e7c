// Package kubernetes_test checks the manual's Job with Kubernetes' own types.
package kubernetes_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func manifest(t *testing.T) string {
	text, err := os.ReadFile("../../docs/workflows/fuzz-job.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// decode refuses unknown, repeated and wrongly cased keys, as a cluster does.
func decode(text string) (*batch.Job, error) {
	scheme := runtime.NewScheme()
	if err := batch.AddToScheme(scheme); err != nil {
		return nil, err
	}
	job := new(batch.Job)
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	_, _, err := decoder.Decode([]byte(text), nil, job)
	return job, err
}

func mustDecode(t *testing.T) *batch.Job {
	job, err := decode(manifest(t))
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestDecodingIsStrict(t *testing.T) {
	misspelt := strings.Replace(manifest(t), "backoffLimitPerIndex", "backOffLimitPerIndex", 1)
	if _, err := decode(misspelt); err == nil {
		t.Error("a misspelt key was accepted")
	}
}

func TestShardsAreNotRetried(t *testing.T) {
	spec := mustDecode(t).Spec
	if *spec.CompletionMode != batch.IndexedCompletion || *spec.BackoffLimitPerIndex != 0 {
		t.Errorf("the mode is %s, with %d retries", *spec.CompletionMode, *spec.BackoffLimitPerIndex)
	}
	pod := spec.Template.Spec
	if pod.RestartPolicy != core.RestartPolicyNever {
		t.Errorf("the restart policy is %s, but backoffLimitPerIndex needs Never", pod.RestartPolicy)
	}
	if volume := pod.Volumes[0]; volume.PersistentVolumeClaim == nil || volume.Name != pod.Containers[0].VolumeMounts[0].Name {
		t.Error("the findings would not outlive the pod")
	}
}

func TestAnEvictedPodIsNoFinding(t *testing.T) {
	rule := mustDecode(t).Spec.PodFailurePolicy.Rules[0]
	want := batch.PodFailurePolicyOnPodConditionsPattern{Type: core.DisruptionTarget, Status: core.ConditionTrue}
	if rule.Action != batch.PodFailurePolicyActionIgnore || rule.OnPodConditions[0] != want {
		t.Errorf("the first rule is %+v", rule)
	}
}

func TestCommandLine(t *testing.T) {
	spec := mustDecode(t).Spec
	container := spec.Template.Spec.Containers[0]
	volume := t.TempDir()
	program := filepath.Join(t.TempDir(), "desync.exe")
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", program, "./examples/desync").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// pod runs the container's arguments as Kubernetes expands them, for a shorter sweep.
	pod := func(game string, index int32) (string, error) {
		expand := strings.NewReplacer("$(JOB_COMPLETION_INDEX)", strconv.Itoa(int(index)),
			container.VolumeMounts[0].MountPath, volume, "--runs=40000", "--runs=19")
		args := []string{game}
		for _, arg := range container.Args {
			args = append(args, expand.Replace(arg))
		}
		out, err := exec.Command(program, args...).CombinedOutput()
		return string(out), err
	}

	total := 0
	for index := range *spec.Completions {
		out, err := pod("stale-cache-fixed", index)
		count := regexp.MustCompile(`runs=(\d+) .* ok`).FindStringSubmatch(out)
		if err != nil || count == nil {
			t.Fatalf("shard %d: %v\n%s", index, err, out)
		}
		runs, _ := strconv.Atoi(count[1])
		total += runs
	}
	if total != 19 {
		t.Errorf("the shards did %d of 19 runs", total)
	}

	out, err := pod("stale-cache", 0)
	exit, failed := errors.AsType[*exec.ExitError](err)
	logs, _ := filepath.Glob(filepath.Join(volume, "*.lgrp"))
	if !failed || exit.ExitCode() != 1 || len(logs) != 1 {
		t.Errorf("a broken game gave %v and left %v on the volume:\n%s", err, logs, out)
	}
}
