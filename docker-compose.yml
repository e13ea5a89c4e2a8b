# Two consortia, with each member in a container that sees only its own folder.
# `scripts/demo --compose` makes the folders, runs this and checks the results.
#
# $COVIGIL_MEMBERS/NAME holds member.key, consortium.toml and input.csv; for trees also schema.json.
# It must belong to $COVIGIL_USER. On real hosts, each operator keeps one service, and the hub's
# operator publishes port 7400 on a network that is not `internal`.

x-member: &member
  image: ${COVIGIL_IMAGE:-covigil}
  user: ${COVIGIL_USER:-10001:10001}
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    COVIGIL_CONSORTIUM: consortium.toml
    COVIGIL_IDENTITY: member.key

services:
  party1:
    <<: *member
    build:
      context: .
      target: ${COVIGIL_TARGET:-source}
      args:
        BASE_IMAGE: ${COVIGIL_BASE_IMAGE:-debian:bookworm-slim}
    command: party1 --listen 0.0.0.0:7400 ${COVIGIL_HMM_JOB:-score --model ssh --input input.csv}
    volumes: ["${COVIGIL_MEMBERS:-./members}/party1:/member"]
    networks: [hmm]
  party2:
    <<: *member
    command: party2 ${COVIGIL_HMM_JOB:-score --model ssh --input input.csv}
    volumes: ["${COVIGIL_MEMBERS:-./members}/party2:/member"]
    networks: [hmm]
  observer:
    <<: *member
    command: org ${COVIGIL_HMM_JOB:-score --model ssh --input input.csv}
    volumes: ["${COVIGIL_MEMBERS:-./members}/observer:/member"]
    networks: [hmm]

  server:
    <<: *member
    command: server --listen 0.0.0.0:7400 tree --schema schema.json --out tree.json
    volumes: ["${COVIGIL_MEMBERS:-./members}/server:/member"]
    networks: [tree]
  org1: &org
    <<: *member
    command: org tree --schema schema.json --input input.csv --out tree.json
    volumes: ["${COVIGIL_MEMBERS:-./members}/org1:/member"]
    networks: [tree]
  org2:
    <<: *org
    volumes: ["${COVIGIL_MEMBERS:-./members}/org2:/member"]
  org3:
    <<: *org
    volumes: ["${COVIGIL_MEMBERS:-./members}/org3:/member"]

networks:
  hmm:
    internal: true
  tree:
    internal: true
