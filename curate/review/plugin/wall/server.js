// Calls to the review's own routes.

// A browser keeps unsaved edits by port.
const GONE = `The server is not answering. Run “curate review --port ${location.port}” and open the address it prints.`;
const NEW_TOKEN = "The review was started again. Open the new address that it printed.";

class ServerError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function call(name, body = {}, { timeoutMs } = {}) {
  let response, answer;
  try {
    response = await fetch(`/curate/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      priority: "high",
      signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined,
    });
    answer = response.headers.get("content-type") === "application/json" ? await response.json() : null;
  } catch {
    throw new ServerError(GONE, 0);
  }
  if (response.ok && answer) return answer;
  const fallback = response.status === 403 ? NEW_TOKEN : `The server failed (${response.status}).`;
  throw new ServerError(answer?.error ?? fallback, response.status);
}

/** The file at /curate/PATH. */
export async function download(path) {
  const response = await fetch(`/curate/${path}`).catch(() => null);
  const content = await (response?.ok ? response.blob() : response?.json())?.catch(() => null);
  if (content instanceof Blob) return content;
  throw new Error(content?.error ?? "It could not be loaded.");
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
