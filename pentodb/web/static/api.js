// Calls to the server. Whatever goes wrong becomes a Failure, in words for the user.

const LOOKUP_PATIENCE_MS = 30_000;
const SEARCH_PATIENCE_MS = 20_000;
const PROBE_MS = 5000;

// Each kind of failure in a few words, and then what to do about it.
const WORDING = {
  unreachable: ["The server does not answer", "Is it still running?"],
  slow: ["The server is taking too long", "It may be overloaded, or suspended."],
  busy: ["The server is busy", "It is running as many searches as it can. Try again in a moment."],
  time_limit: ["The search ran out of time", "What it proved is kept, and Go on continues from there."],
  server: ["The server failed", "Its terminal may say why."],
};
const KIND_OF_STATUS = { 400: "input", 414: "input", 429: "busy", 503: "unreachable", 504: "time_limit" };

// `kind` is one of the above; or "input", if asking again cannot help.
export class Failure extends Error {
  constructor(kind, cause) {
    const [headline, advice] = WORDING[kind] ?? [];
    super(headline ? `${headline}${cause ? `: ${cause}` : `. ${advice}`}` : cause);
    Object.assign(this, { kind, headline });
  }
}

let longestRequest = Infinity;
export let rules = null; // names the game that this page was loaded for
export let flags = null; // give a command the server's database and rules; null if no command can reach them

export async function loadSetup(signal) {
  const setup = await lookUp("setup.json", {}, signal);
  ({ longest_request: longestRequest, flags } = setup);
  return setup;
}

const cutOff = (signal) => () => Promise.reject(signal.aborted ? signal.reason : new Failure("unreachable"));

// A stream has no status of its own for a refusal, and a proxy's refusal has no `code`.
function refusal({ error, code }, status) {
  const kind = code === "shutdown" ? "unreachable" : (code ?? KIND_OF_STATUS[status] ?? "server");
  if (kind === "input") return new Failure(kind, error ?? "The server could not read that.");
  return new Failure(kind, kind === "server" ? error : undefined);
}

async function request(route, parameters, signal) {
  const query = new URLSearchParams(parameters).toString();
  if (query.length > longestRequest) {
    throw new Failure("input", `That is too long: ${query.length} bytes, and the limit is ${longestRequest}.`);
  }
  // Tells the server that its own page is asking. On a plain-HTTP network address, the browser does not.
  const headers = { "X-Requested-With": "pentodb" };
  const response = await fetch(`${route}?${query}`, { signal, headers }).catch(cutOff(signal));
  const served = response.headers.get("Pentodb-Rules");
  rules ??= served;
  if (served && served !== rules) {
    location.reload();
    throw new Failure("input", "The server now plays another game.");
  }
  if (!response.ok) throw refusal(await response.json().catch(() => ({})), response.status);
  return response;
}

async function get(route, parameters, signal) {
  const answer = await (await request(route, parameters, signal)).json().catch(cutOff(signal));
  signal.throwIfAborted();
  return answer;
}

// A signal that aborts with `signal`, or once `ms` pass without a call of `restart`.
function patience(signal, ms) {
  const controller = new AbortController();
  let timer = null;
  const end = () => clearTimeout(timer);
  const restart = () => {
    end();
    timer = setTimeout(() => controller.abort(new Failure("slow")), ms);
  };
  restart();
  return { signal: AbortSignal.any([signal, controller.signal]), restart, end };
}

// A search may send nothing for a minute, so meanwhile small requests check that the server is alive.
function patienceWhileAlive(signal) {
  const waiting = patience(signal, SEARCH_PATIENCE_MS);
  const probes = new AbortController();
  const probe = () => get("setup.json", {}, probes.signal).then(waiting.restart, () => {});
  const timer = setInterval(probe, PROBE_MS);
  const end = () => {
    clearInterval(timer);
    probes.abort();
    waiting.end();
  };
  return { signal: waiting.signal, end };
}

const getWith = ({ signal, end }, route, parameters) => get(route, parameters, signal).finally(end);

export const lookUp = (route, parameters, signal) => getWith(patience(signal, LOOKUP_PATIENCE_MS), route, parameters);
export const searchFor = (route, parameters, signal) => getWith(patienceWhileAlive(signal), route, parameters);

// Yields a search's objects, as many at a time as have arrived.
export async function* stream(route, parameters, signal) {
  const waiting = patienceWhileAlive(signal);
  try {
    yield* objectsOf(await request(route, { ...parameters, stream: true }, waiting.signal), waiting.signal);
  } finally {
    waiting.end();
  }
}

async function* objectsOf(response, signal) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(cutOff(signal));
    signal.throwIfAborted();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    const objects = lines.map((line) => JSON.parse(line));
    yield objects.filter((object) => !object.error);
    if (objects.at(-1)?.error) throw refusal(objects.at(-1));
  }
}
