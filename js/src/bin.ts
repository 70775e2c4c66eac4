#!/usr/bin/env node
import process from "node:process";
import { main } from "./node/command.js";

process.exitCode = main(process.argv.slice(2));
