# A sweep of a game, split over eight pods. Change the image, and create the
# claim: the pods share it, so it must allow ReadWriteMany.
apiVersion: batch/v1
kind: Job
metadata:
  name: mygame-fuzz
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # A shard that finds a bug would find it again, so it is not retried. The
  # other shards go on, and the Job then fails.
  backoffLimitPerIndex: 0
  # A pod that is evicted or preempted has found nothing, so its shard starts again.
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: fuzz
          image: mygame:1.0.0
          command: [mygame]
          args:
            - fuzz
            - --runs=40000
            - --seed=1
            - --shard=$(JOB_COMPLETION_INDEX)/8
            - --jobs=2
            - --out=/findings
          resources:
            requests:
              cpu: "2"
          volumeMounts:
            - name: findings
              mountPath: /findings
      volumes:
        - name: findings
          persistentVolumeClaim:
            claimName: mygame-findings
