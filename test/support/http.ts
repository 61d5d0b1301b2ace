/** A caller with one token. Each method gives `{status, body, headers}`; a string or Buffer body is sent as it is. */
export function httpClient(baseUrl, token) {
  const send = async (method, path, body, { headers = {}, signal } = {}) => {
    const response = await fetch(baseUrl() + path, {
      method,
      signal,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        "content-type": "application/json",
        ...headers,
      },
      body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
  return {
    token,
    send,
    get: (path, options?) => send("GET", path, undefined, options),
    post: (path, body?, options?) => send("POST", path, body, options),
    put: (path, body) => send("PUT", path, body),
    patch: (path, body) => send("PATCH", path, body),
    delete: (path) => send("DELETE", path, undefined),
  };
}
