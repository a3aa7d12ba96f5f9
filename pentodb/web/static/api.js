// Calls to the server. Whatever goes wrong becomes a Failure, in words for the user.

const LOOKUP_PATIENCE_MS = 30_000;
const SEARCH_PATIENCE_MS = 20_000;
const PROBE_MS = 5000;

// `code` is the one that the server sent; or "unreachable"; or "input", if asking again cannot help.
export class Failure extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

let longestRequest = Infinity;
export let rules = null; // names the game that this page was loaded for

export async function loadSetup(signal) {
  const setup = await lookUp("setup.json", {}, signal);
  longestRequest = setup.longest_request;
  return setup;
}

const unreachable = () => new Failure("The server does not answer. Is it still running?", "unreachable");
const cutOff = () => Promise.reject(unreachable());

function refusal({ error, code }, status) {
  if (code === "shutdown") return unreachable();
  const message = error ?? `The server answered with status ${status}.`;
  return new Failure(message, code ?? ([400, 414].includes(status) ? "input" : "server"));
}

async function request(route, parameters, signal) {
  const query = new URLSearchParams(parameters).toString();
  if (query.length > longestRequest) {
    throw new Failure(`That is too long: ${query.length} bytes, and the limit is ${longestRequest}.`, "input");
  }
  // Tells the server that its own page is asking. On a plain-HTTP network address, the browser does not.
  const headers = { "X-Requested-With": "pentodb" };
  const response = await fetch(`${route}?${query}`, { signal, headers }).catch(cutOff);
  const served = response.headers.get("Pentodb-Rules");
  rules ??= served;
  if (served && served !== rules) {
    location.reload();
    throw new Failure("The server now plays another game.", "input");
  }
  if (!response.ok) throw refusal(await response.json().catch(() => ({})), response.status);
  return response;
}

async function get(route, parameters, signal) {
  const answer = await (await request(route, parameters, signal)).json().catch(cutOff);
  signal.throwIfAborted();
  return answer;
}

// A signal that aborts with `signal`, or once `ms` pass without a call of `restart`.
// A server that hangs then counts as one that has stopped.
function patience(signal, ms) {
  const controller = new AbortController();
  let timer = null;
  const end = () => clearTimeout(timer);
  const restart = () => {
    end();
    timer = setTimeout(() => controller.abort(unreachable()), ms);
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
    const { value, done } = await reader.read().catch(cutOff);
    signal.throwIfAborted();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    const objects = lines.map((line) => JSON.parse(line));
    yield objects.filter((object) => !object.error);
    if (objects.at(-1)?.error) throw refusal(objects.at(-1));
  }
}
