// Calls to the server. A refusal becomes an Error with the server's message.

let longestRequest = Infinity;

export async function loadSetup() {
  const setup = await get("setup.json");
  longestRequest = setup.longest_request;
  return setup;
}

async function request(route, parameters, signal) {
  const query = new URLSearchParams(parameters).toString();
  if (query.length > longestRequest) {
    throw new Error(`That is too long: ${query.length} bytes, and the limit is ${longestRequest}.`);
  }
  const response = await fetch(`${route}?${query}`, { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered with status ${response.status}.`);
}

export async function get(route, parameters = {}, signal = undefined) {
  const answer = await (await request(route, parameters, signal)).json();
  signal?.throwIfAborted();
  return answer;
}

// Yields a stream's objects, as many at a time as have arrived.
export async function* stream(route, parameters, signal) {
  const response = await request(route, { ...parameters, stream: true }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    signal.throwIfAborted();
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    const objects = lines.map((line) => JSON.parse(line));
    yield objects.filter((object) => !object.error);
    if (objects.at(-1)?.error) throw new Error(objects.at(-1).error);
  }
}
