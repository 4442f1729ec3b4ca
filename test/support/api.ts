export const TOKEN = 'a-token-for-the-tests-only';

/** An HTTP client for one Headrace service. A string body is sent as it is, to keep its digits or its faults. */
export function apiOf(url, token = TOKEN) {
  async function request(method, path, body?, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, ...(isJson && JSON.parse(text)) };
  }

  /** Gives the reply's `data`, and fails the test on any other status than 200. */
  async function data(method, path, body?) {
    const reply = await request(method, path, body);
    if (reply.status !== 200) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.text}`);
    return reply.data;
  }

  return {
    url,
    request,
    data,
    post: (path, body?, headers?) => request('POST', path, body, headers),
    get: (path) => request('GET', path),
    publish: (flow) => data('PUT', `/automation/flows/${encodeURIComponent(flow.name)}`, flow),
    fire: (triggerId, eventParams?, more?) =>
      request('POST', '/automation/apiEvent', { triggerId, eventParams, ...more }),
    runs: (query = {}) => data('GET', `/automation/runs?${new URLSearchParams({ limit: '10000', ...query })}`),
    run: (id) => data('GET', `/automation/runs/${id}`),
  };
}
