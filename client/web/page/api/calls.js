// Calls to the gateway, as docs/web-api.md lists them.

/** A refusal by the server, whose `code` is gRPC's, or a lost connection, which is UNAVAILABLE. */
export class CallError extends Error {
  constructor(code, message, status = 0) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

/** Holds the token, and has the event "refused" when the server does not accept it. */
export const credentials = Object.assign(new EventTarget(), { token: "" });

export const isAborted = (error) => error?.name === "AbortError";

function asLost(error) {
  if (isAborted(error)) return error;
  return new CallError("UNAVAILABLE", "The server cannot be reached. Check that it is running.");
}

/**
 * @param {string} path Under /api/.
 * @param {RequestInit} [options]
 * @returns {Promise<Response>} Only a successful one.
 */
export async function request(path, options = {}) {
  const { token } = credentials;
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { cache: "no-store", ...options, headers }).catch(
    (error) => Promise.reject(asLost(error)),
  );
  if (response.ok) return response;
  const { status } = response;
  if (status === 401 && token === credentials.token)
    credentials.dispatchEvent(new Event("refused"));
  // A proxy in front of the server answers in its own way.
  const { error } = await response.json().catch(() => ({}));
  const refusal = new CallError(
    error?.code ?? (status > 501 ? "UNAVAILABLE" : "UNKNOWN"),
    error?.message ?? `The server answered with HTTP status ${status}.`,
    status,
  );
  throw Object.assign(refusal, { file: error?.file, diagnostics: error?.diagnostics });
}

/** @param {AbortSignal} [signal] */
export const post = (path, body, signal) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

/**
 * Yields each reply of an RPC. Leaving the loop, or the signal, cancels the call.
 * @param {AbortSignal} [signal]
 */
export async function* replies(method, body, signal) {
  const response = await post(`rpc/${method}`, body, signal);
  const stream = /** @type {ReadableStream} */ (response.body);
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  try {
    let partial = "";
    for (;;) {
      const { done, value } = await reader.read().catch((error) => Promise.reject(asLost(error)));
      if (done && partial) throw asLost();
      if (done) return;
      const lines = value.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const reply of lines.filter(Boolean).map((line) => JSON.parse(line))) {
        signal?.throwIfAborted();
        // An ExperimentInfo has a field of this name too, which is text.
        if (reply.error?.code) throw new CallError(reply.error.code, reply.error.message);
        yield reply;
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/**
 * An RPC's replies, merged into one.
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(method, body, signal) {
  const merged = {};
  for await (const reply of replies(method, body, signal)) Object.assign(merged, reply);
  return merged;
}

export const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");
