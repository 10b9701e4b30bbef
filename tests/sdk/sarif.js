// Validates stdin against the SARIF 2.1.0 schema, as Microsoft's SARIF SDK ships it.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";

const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
// One of the schema's patterns is not valid in Unicode mode.
const ajv = addFormats(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false }));
const isValid = ajv.validate(schema, JSON.parse(readFileSync(0, "utf8")));
console.log(isValid ? "ok" : ajv.errorsText());
process.exitCode = isValid ? 0 : 1;
