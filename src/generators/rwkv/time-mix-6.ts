// RWKV-6's time mixing (Peng et al., arXiv 2404.05892). Each of h heads of size n keeps a matrix
// Sₜ = diag(wₜ) Sₜ₋₁ + kₜᵀvₜ, with a decay that depends on the token, and gives rₜ(Sₜ₋₁ + diag(u) kₜᵀvₜ).
import * as op from "../../nn/ops/index.js";
import { uniform, zeros } from "../../nn/parameters.js";
import { constant, type Tensor } from "../../nn/tensor.js";
import { norm } from "../tokens/layers.js";
import type { Memory } from "../tokens/stepper.js";
import { CHUNK, type Rwkv6Config } from "./config.js";
import { blender, depthOf, type Layer, logDecay, project, zigzag } from "./layer.js";

/** The most that log w can fall in a step. Over a chunk that makes e^64, which still fits a float. */
const STEEPEST = 4;
const GROUP_NORM_EPSILON = 6.4e-4;

/** Each is [B, T, D]. */
type Terms = Record<"r" | "k" | "v" | "logW", Tensor>;

/** 1 where the row is at least `lag` after the column. */
function triangle(lag: number): Tensor {
  const entries = Array.from({ length: CHUNK * CHUNK }, (_, i) => (Math.floor(i / CHUNK) - (i % CHUNK) >= lag ? 1 : 0));
  return constant(entries, [CHUNK, CHUNK]);
}

/** rₜSₜ₋₁ for one step. */
function stepped({ r, k, v, logW }: Terms, size: number, memory: Memory): Tensor {
  const [batch, , width] = r.shape;
  const row = (x: Tensor): Tensor => op.reshape(x, [batch, -1, 1, size]);
  const column = (x: Tensor): Tensor => op.reshape(x, [batch, -1, size, 1]);
  const state = memory.recall("matrix", [batch, width / size, size, size]);
  memory.keep("matrix", op.add(op.mul(state, column(op.exp(logW))), op.matmul(column(k), row(v))));
  return op.reshape(op.matmul(row(r), state), r.shape);
}

/** rₜSₜ₋₁ for all steps: attention within each of C chunks of L steps, and a scan of the states between them. */
function chunked({ r, k, v, logW }: Terms, size: number): Tensor {
  const [batch, steps, width] = r.shape;
  const [chunks, heads] = [steps / CHUNK, width / size];
  const byHead = (x: Tensor): Tensor => op.transpose(op.reshape(x, [batch, chunks, -1, heads, size]), [1, 0, 3, 2, 4]); // [C, B, h, L, n]
  const inChunks = op.reshape(logW, [-1, CHUNK, width]);
  const fallen = op.matmul(op.broadcast(triangle(0), [batch * chunks, CHUNK, CHUNK]), inChunks);
  const total = op.reshape(fallen, r.shape);
  const queries = byHead(op.mul(r, op.exp(op.sub(total, logW))));
  const keys = op.transpose(byHead(op.mul(k, op.exp(op.neg(total))))); // [C, B, h, n, L]
  const values = byHead(v);

  const within = op.matmul(op.mul(op.matmul(queries, keys), triangle(1)), values);
  const decay = op.reshape(byHead(op.exp(op.slice(fallen, 1, CHUNK - 1, CHUNK))), [chunks, batch, heads, size, 1]);
  const states = op.linearScan(decay, op.mul(op.matmul(keys, values), decay)); // [C, B, h, n, n]
  const mixed = op.add(within, op.matmul(queries, op.shift(states, 0, 1)));
  return op.reshape(op.transpose(mixed, [1, 0, 3, 2, 4]), r.shape);
}

export function timeMix6(layer: Layer, x: Tensor, { headSize, mixRank, decayRank }: Rwkv6Config): Tensor {
  const { parameter, memory } = layer;
  const width = x.shape[2];
  const lowRank = (name: string, from: Tensor, rank: number): Tensor =>
    project(
      parameter,
      `${name}.up`,
      op.tanh(project(parameter, `${name}.down`, from, rank, zeros)),
      width,
      uniform(0.01),
    );
  const blend = blender(layer, x);
  const query = blend("query");
  const source = (name: string): Tensor => blend(name, lowRank(name, query, mixRank));
  const [r, k, v, gate] = ["receptance", "key", "value", "gate"].map((name) =>
    project(parameter, name, source(name), width),
  );
  const speed = op.add(
    lowRank("speed", source("decay"), decayRank),
    op.sub(logDecay(layer, width, -6, -1), Math.log(STEEPEST)),
  );
  // −e^d, levelling off at −STEEPEST.
  const logW = op.mul(op.sigmoid(speed), -STEEPEST);
  const bonus = parameter(
    "bonus",
    [width],
    (_, channel) => depthOf(layer) * (1 - channel / (width - 1)) + zigzag(channel) / 10,
  );

  const heads = (y: Tensor): Tensor => op.reshape(y, [-1, headSize]);
  const earlier = memory ? stepped({ r, k, v, logW }, headSize, memory) : chunked({ r, k, v, logW }, headSize);
  const y = op.add(heads(earlier), op.mul(heads(v), op.sum(heads(op.mul(op.mul(r, k), bonus)), [1], true)));
  const scaled = norm(parameter, "norm", op.reshape(y, x.shape), headSize, GROUP_NORM_EPSILON);
  return project(parameter, "output", op.mul(scaled, op.mul(gate, op.sigmoid(gate))), width, zeros);
}
