// Docker and Compose, and Podman, which takes the same commands.

import { each, eachWith, group, onNames, PUBLISHES, running, valuesOf, without, withVersion } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import type { Word } from "./_words.ts";

const DAEMON = "talks to the container daemon";

const named = (options = ""): ProgramRecord => onNames(DAEMON, options);

/** The folders of this machine that a container is given. */
const mounted = (invocation: Invocation): Word[] => [
  ...valuesOf(invocation, "--volume").map((word) => without(word, /(?<=..):.*/s)),
  ...valuesOf(invocation, "--mount").map((word) => without(without(word, /^(.*,)?(source|src)=/s), /,.*/s)),
];

/** After the image or the container, every word belongs to the command. */
function inspectContainer(invocation: Invocation): Inspection {
  const rest = invocation.operands.slice(1);
  const command = [
    ...valuesOf(invocation, "--entrypoint").slice(-1),
    ...(rest[0]?.text === "--" ? rest.slice(1) : rest),
  ];
  return { ...running(command.filter(({ text }, at) => text !== "" || at > 0)), unknown: mounted(invocation) };
}

const inContainer = (options: string): ProgramRecord => ({
  ...named(
    `-d|--detach -e|--env= -i|--interactive -t|--tty -u|--user= -w|--workdir= --privileged --detach-keys= ${options}`,
  ),
  fileOptions: { read: "--env-file= --env-from-file= --label-file=", write: "--cidfile=" },
  runs: { as: "runner", elsewhere: true },
  inspect: inspectContainer,
});

const RUN =
  inContainer(`--add-host= --annotation= -a|--attach= --blkio-weight= --blkio-weight-device= --cap-add= --cap-drop=
  --cgroup-parent= --cgroupns= --cpu-count= --cpu-percent= --cpu-period= --cpu-quota= --cpu-rt-period= --cpu-rt-runtime=
  -c|--cpu-shares= --cpus= --cpuset-cpus= --cpuset-mems= --device= --device-cgroup-rule= --device-read-bps=
  --device-read-iops= --device-write-bps= --device-write-iops= --disable-content-trust --dns= --dns-option|--dns-opt=
  --dns-search= --domainname= --entrypoint= --expose= --gpus= --group-add= --health-cmd= --health-interval=
  --health-retries= --health-start-interval= --health-start-period= --health-timeout= -h|--hostname= --init
  --io-maxbandwidth= --io-maxiops= --ip= --ip6= --ipc= --isolation= --kernel-memory= -l|--label= --link= --link-local-ip=
  --log-driver= --log-opt= --mac-address= -m|--memory= --memory-reservation= --memory-swap= --memory-swappiness= --mount=
  --name= --network|--net= --network-alias|--net-alias= --no-healthcheck --oom-kill-disable --oom-score-adj= --pid=
  --pids-limit= --platform= --pod= -p|--publish= -P|--publish-all --pull= -q|--quiet --read-only --restart= --rm --runtime=
  --secret= --security-opt= --shm-size= --sig-proxy --stop-signal= --stop-timeout= --storage-opt= --sysctl= --tmpfs=
  --ulimit= --use-api-socket --userns= --uts= -v|--volume= --volume-driver= --volumes-from=`);

const BUILD: ProgramRecord = {
  options: `-t|--tag= --build-arg= --build-context= --target= --platform= --no-cache --pull --push --load -q|--quiet --label=
    --network= --cache-from= --cache-to= --progress= --secret= --ssh= -o|--output= --builder= --add-host=`,
  fileOptions: { read: "-f|--file=", write: "--iidfile= --metadata-file=" },
  does: DAEMON,
};

const LISTING = "-a|--all -q|--quiet -f|--filter= --format= --no-trunc";
const PRUNE = named("-a|--all -f|--force --filter= --volumes");
const REMOVE = named("-f|--force");
const PS = named(`${LISTING} -n|--last= -l|--latest -s|--size`);
const IMAGES = named(`${LISTING} --digests`);
const RMI = named("-f|--force --no-prune");

/** Those that are also found under `container`. */
const CONTAINER: Records = {
  run: RUN,
  create: RUN,
  exec: inContainer(""),
  rm: named("-f|--force -l|--link -v|--volumes"),
  kill: named("-s|--signal="),
  ...each("stop restart", named("-s|--signal= -t|--timeout|--time=")),
  logs: named("-f|--follow -n|--tail= --since= --until= -t|--timestamps --details"),
  ...each("start attach commit diff pause unpause port rename stats top update wait", named()),
  cp: { options: "-a|--archive -L|--follow-link -q|--quiet", does: DAEMON },
  export: { ...named(), fileOptions: { write: "-o|--output=" } },
};

/** Those that are also found under `image`. */
const IMAGE: Records = {
  build: BUILD,
  push: { ...named("-a|--all-tags -q|--quiet --platform="), does: PUBLISHES },
  pull: named("-a|--all-tags -q|--quiet --platform="),
  ...each("tag history", named()),
  import: { does: DAEMON },
  save: { ...named(), fileOptions: { write: "-o|--output=" } },
  load: { ...named("-q|--quiet"), fileOptions: { read: "-i|--input=" } },
};

const INSPECT = named("-f|--format= -s|--size --type=");
const SCALING =
  "-d|--detach --build --no-build --force-recreate --no-deps --remove-orphans --pull= --scale= -t|--timeout=";

const COMPOSE: ProgramRecord = {
  options: "--project-directory= --profile= --compatibility --all-resources --dry-run",
  neutralOptions: "-f|--file= -p|--project-name= --ansi= --progress= --parallel=",
  fileOptions: { read: "-f|--file= --env-file=" },
  syntax: "cobra",
  lendsOptions: true,
  does: DAEMON,
  subcommands: {
    ...each(
      "up create",
      named(`${SCALING} --wait --wait-timeout= -V|--renew-anon-volumes --exit-code-from= -w|--watch`),
    ),
    down: named("-v|--volumes|--volume --rmi= --remove-orphans -t|--timeout="),
    rm: named("-f|--force -s|--stop -v|--volumes"),
    kill: named("-s|--signal= --remove-orphans"),
    ...each("stop restart", named("-t|--timeout=")),
    logs: named("-f|--follow -n|--tail= --since= --until= -t|--timestamps --no-color --no-log-prefix --index="),
    ...each("ps ls images", named("-a|--all -q|--quiet --filter= --format= --status= --services")),
    build: named("--build-arg= --no-cache --pull --push -q|--quiet --ssh= --builder= -m|--memory="),
    "config|convert": { ...named("--format= -q|--quiet --services"), fileOptions: { write: "-o|--output=" } },
    ...each("start pause unpause pull top port events stats wait watch attach scale version", named()),
    ...each("push publish", { ...named(), does: PUBLISHES }),
    cp: { does: DAEMON },
    exec: inContainer("-T|--no-TTY|--no-tty --index="),
    run: inContainer(`-T|--no-TTY|--no-tty --build --cap-add= --cap-drop= --entrypoint= -l|--label= --name= --no-deps
      -p|--publish= --pull= -q|--quiet --quiet-pull --remove-orphans --rm -P|--service-ports --use-aliases -v|--volume=`),
  },
};

function engine(program: string): ProgramRecord {
  const as = (name: string, record: ProgramRecord): ProgramRecord => ({ ...record, sameAs: `${program} ${name}` });
  const again = (records: Records): Records =>
    Object.fromEntries(Object.entries(records).map(([name, record]) => [name, as(name, record)]));
  const resource = (others: string): ProgramRecord =>
    group(DAEMON, others, { "ls|list": named(LISTING), "rm|remove": REMOVE, inspect: INSPECT, prune: PRUNE });
  const { rm = REMOVE, ...container } = CONTAINER;
  return withVersion("-v|--version", {
    options: "--config= -c|--context= -H|--host= --tls --tlsverify --tlscacert= --tlscert= --tlskey=",
    neutralOptions: "-D|--debug -l|--log-level=",
    syntax: "cobra",
    does: DAEMON,
    subcommands: {
      ...CONTAINER,
      ...IMAGE,
      ps: PS,
      images: IMAGES,
      rmi: RMI,
      inspect: INSPECT,
      ...each("info version events search logout", named()),
      login: named("-u|--username= -p|--password= --password-stdin"),
      container: group(DAEMON, "", {
        ...again(container),
        "rm|remove": as("rm", rm),
        "ls|list|ps": as("ps", PS),
        inspect: INSPECT,
        prune: PRUNE,
      }),
      image: group(DAEMON, "", {
        ...again(IMAGE),
        "ls|list": as("images", IMAGES),
        "rm|remove|rmi": as("rmi", RMI),
        inspect: INSPECT,
        prune: PRUNE,
      }),
      ...each(
        "builder buildx",
        group(DAEMON, "bake create du imagetools inspect ls rm stop use version", {
          "build|b": as("build", BUILD),
          prune: as("builder prune", PRUNE),
        }),
      ),
      system: group(DAEMON, "df", { prune: PRUNE, ...again(each("info events", named())) }),
      volume: resource("create"),
      network: resource("create connect disconnect"),
      context: resource("create use show update export import"),
      ...each("service secret config node plugin", resource("create update ps logs scale")),
      stack: group(DAEMON, "deploy|up ls|list ps rm|remove|down services config"),
      swarm: group(DAEMON, "init join leave update"),
      manifest: group(DAEMON, "annotate create inspect push rm"),
      compose: COMPOSE,
    },
    queries: eachWith(
      "!--host|--config",
      "ps|images|logs|version|top|port, volume|network ls, system df, compose ps|ls|logs|images",
    ),
    destroys: {
      "removes volumes":
        "volume rm|prune, system prune|reset, compose down|rm --volumes, rm --volumes --force, machine rm|reset",
      "removes containers or services wholesale":
        "rm|rmi|kill ... [$`].*\\b(ps|images)\\b.*|…, container prune, image prune --all, stack|service|secret rm, swarm leave --force",
    },
    publishes: {
      [PUBLISHES]: "push, build --push, buildx bake --push, compose push|publish, manifest push",
      deploys: "stack deploy, service update",
    },
    examples: { looking: [`${program} --version`], acting: [`${program} version`, `${program} ps`] },
  });
}

export const CONTAINERS: Records = {
  docker: engine("docker"),
  podman: engine("podman"),
  "docker-compose": { ...withVersion("-v|--version", COMPOSE), sameAs: "docker compose" },
  "podman-compose": { ...COMPOSE, sameAs: "podman compose" },
};
