// Requests. Every address is relative, and so carries the token.

import { $ } from "./dom.js";

export class Refusal extends Error {
  constructor({ message, problems = [], fields = [] }) {
    super(message);
    Object.assign(this, { problems, fields });
  }
}

export async function ask(method, address, sent, signal) {
  const isFile = sent instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  let response, answer;
  try {
    response = await fetch(address, { method, headers, signal, body: isFile ? sent : JSON.stringify(sent) });
    answer = await response.json();
  } catch (error) {
    if (signal?.aborted) throw error;
    if (isFile) throw new Refusal({ message: `${sent.name} could not be uploaded. Is it open in another program?` });
    $("#lost").hidden = false;
    throw new Refusal({ message: "The app does not answer." });
  }
  $("#lost").hidden = true;
  if (!response.ok) throw new Refusal(answer);
  return answer;
}
