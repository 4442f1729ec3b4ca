type Log = (fields: object, message: string) => void;

/** The part of pino's interface that Headrace uses. */
export interface Logger {
  info: Log;
  warn: Log;
  error: Log;
}
