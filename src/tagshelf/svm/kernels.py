"""The Crammer-Singer solver's compiled loops, and the SIMD operations that they are written in.

They share one file because numba's cache notices changes only to a function's own file.

Classes are handled sixteen at a time, as a block: one cache line of a feature's weights, and one
to four SIMD registers. Matrices arrive as (indptr, indices, data). Offsets are into flat memory.
"""

# mypy: allow-untyped-defs, no-check-untyped-defs

import operator

import numpy as np
from llvmlite import ir
from numba import float32, int64, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from tagshelf.svm.jit import kernel

LANES = 16
NARROW = 4  # blocks; more of them, for all of a row's features, would overflow the cache
AHEAD = 4  # features
ONE = np.float32(1)
FAR = 1e30  # stands for infinity, but gives 0 when multiplied by 0


class Block(types.Type):
    """Sixteen float32 values. Arithmetic is lane by lane, and comparisons give 0 or 1."""


_BLOCK = Block("tagshelf.Block")
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
register_model(Block)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _call(builder, name, result, *args, **flags):
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(get_or_insert_function(builder.module, kind, name), args, **flags)


def _address(context, builder, signature, args, kind=_VECTOR):
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer())


def _last_as_block(context, builder, signature, args):
    if signature.args[-1] == _BLOCK:
        return args[-1]
    value = context.cast(builder, args[-1], signature.args[-1], float32)
    first = builder.insert_element(_VECTOR(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


@intrinsic
def _fill(_, value):
    return _BLOCK(value), _last_as_block


@intrinsic
def _load(_, array, at):
    def emit(context, builder, signature, args):
        return builder.load(_address(context, builder, signature, args), align=4)

    return _BLOCK(array, int64), emit


@intrinsic
def _store(_, array, at, block):
    def emit(context, builder, signature, args):
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, int64, block), emit


@intrinsic
def _prefetch(_, array, at):
    def emit(context, builder, signature, args):
        address = _address(context, builder, signature, args, ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, int64), emit


def _lanewise(emit, function=None):
    """Define `function` on a block and either a block or a number."""
    function = function or (lambda a, b: None)
    type_callable(function)(lambda _: lambda a, b: _BLOCK if a == _BLOCK else None)

    @lower_builtin(function, Block, types.Any)
    def lower(context, builder, signature, args):
        return emit(builder, args[0], _last_as_block(context, builder, signature, args))

    return function


def _reduction(name, *initial):
    name, flags = f"llvm.vector.reduce.{name}.v{LANES}f32", ("reassoc", "nnan", "nsz")

    def emit(context, builder, signature, args):
        return _call(builder, name, _FLOAT, *initial, *args, fastmath=flags)

    return intrinsic(lambda _, block: (float32(block), emit))


_lanewise(lambda b, x, y: b.fadd(x, y, flags=["contract"]), operator.add)
_lanewise(lambda b, x, y: b.fsub(x, y, flags=["contract"]), operator.sub)
_lanewise(lambda b, x, y: b.fmul(x, y, flags=["contract"]), operator.mul)
_lanewise(lambda b, x, y: b.uitofp(b.fcmp_ordered(">", x, y), _VECTOR), operator.gt)
_lanewise(lambda b, x, y: b.uitofp(b.fcmp_ordered("==", x, y), _VECTOR), operator.eq)
_larger = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_smaller = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_sum, _highest, _lowest = _reduction("fadd", _FLOAT(0)), _reduction("fmax"), _reduction("fmin")


@kernel
def fold(matrix, costs, column, shared, norms, private):
    """Copy to `shared` the features that several rows in play have; return its width.

    A feature of one row alone needs no weights: it adds `private` times the row's dual variables
    to the row's own margins. `norms` gets the whole rows' squared lengths.
    """
    indptr, indices, data = matrix
    starts, features, values = shared
    for i in range(len(costs)):
        if costs[i] > 0:
            for p in range(indptr[i], indptr[i + 1]):
                column[indices[p]] += 1
    width = 1  # column 0 marks the private features, which keeps these loops free of branches
    for j in range(len(column)):
        keep = column[j] > 1
        column[j] = width * keep
        width += keep
    q = 0
    for i in range(len(costs)):
        norm = alone = 0.0
        if costs[i] > 0:
            for p in range(indptr[i], indptr[i + 1]):
                j, x = column[indices[p]], data[p]
                features[q], values[q] = j, x
                q += j > 0
                norm += x * x
                alone += x * x * (j == 0)
        starts[i + 1], norms[i], private[i] = q, norm, alone
    return width


@kernel
def expand(matrix, dual, weights):
    """weights += X.T @ dual. The last block may add zeros past the end of `weights`."""
    indptr, indices, data = matrix
    for i in range(len(dual)):
        for b in range(0, dual.shape[1], LANES):
            alpha = _load(dual, i * dual.shape[1] + b)
            if _sum(alpha == 0) < LANES:
                for p in range(indptr[i], indptr[i + 1]):
                    at = indices[p] * weights.shape[1] + b
                    _store(weights, at, _load(weights, at) + alpha * data[p])


@kernel
def gather(matrix, costs, column, weights, dual, faintest):
    """(data, indices, indptr) of `X.T @ dual`, less its faint cells, from what `fold` left."""
    indptr, indices, data = matrix
    owner, amount = np.zeros(len(column), np.int64), np.zeros(len(column), np.float32)
    for i in range(len(costs)):
        if costs[i] > 0:
            for p in range(indptr[i], indptr[i + 1]):
                owner[indices[p]], amount[indices[p]] = i, data[p]
    starts, j = np.zeros(len(column) + 1, np.int32), 0
    values, classes = np.empty(0, np.float32), np.empty(0, np.int32)
    while j < len(column):
        more = len(values) // 2 + len(column) + dual.shape[1]
        values = np.concatenate((values, np.empty(more, np.float32)))
        classes = np.concatenate((classes, np.empty(more, np.int32)))
        while j < len(column) and starts[j] + dual.shape[1] <= len(values):
            if column[j]:
                size = _keep(weights, column[j], ONE, faintest[j], values, classes, starts[j])
            else:
                size = _keep(dual, owner[j], amount[j], faintest[j], values, classes, starts[j])
            j += 1
            starts[j] = size
    return values[: starts[j]], classes[: starts[j]], starts


@kernel
def _keep(source, i, factor, least, values, classes, size):
    """Append those of `source[i] * factor` that are larger than `least`, and give the new size."""
    for b in range(0, source.shape[1], LANES):
        block = _load(source, i * source.shape[1] + b) * factor
        if _highest(_larger(block, block * -1)) > least:
            for c in range(b, b + LANES):
                value = source[i, c] * factor
                values[size], classes[size] = value, c
                size += abs(value) > least
    return size


@kernel
def _sum_by_feature(matrix, i, weights, blocks, sums):
    """Row `i`'s margins in these blocks, reading each feature's weights in one run."""
    (indptr, indices, data), width = matrix, weights.shape[1]
    for b in blocks:
        _store(sums, b, _fill(0))
    for p in range(indptr[i], indptr[i + 1]):
        at, ahead = indices[p] * width, indices[min(p + AHEAD, indptr[i + 1] - 1)] * width
        for b in blocks:
            _prefetch(weights, ahead + b)
            _store(sums, b, _load(sums, b) + _load(weights, at + b) * data[p])


@kernel
def sweep(order, matrix, rows, weights, dual, active, sizes, violations, hidden, work):
    """Optimise each row's dual variables in turn, over its `sizes[i]` `active` blocks.

    Blocks with no class in contention leave the list. `violations` gets how far each row was from
    optimal. `hidden` is -FAR in the lanes past the last class, and `work` is scratch space.
    """
    indptr, indices, data = matrix
    y, costs, norms, private = rows
    width = dual.shape[1]
    for t in range(len(order)):
        # Waiting for memory would take most of the time, so ask for it ahead, in three stages.
        if t + 6 < len(order):
            i = order[t + 6]
            _prefetch(indptr, i)
            _prefetch(sizes, i)
            _prefetch(active, i * active.shape[1])
            for column in (costs, norms, private):
                _prefetch(column, i)
            _prefetch(y, i)
            i = order[t + 3]
            for p in range(indptr[i], indptr[i + 1] + LANES - 1, LANES):
                _prefetch(indices, p)
                _prefetch(data, p)
            for m in range(sizes[i]):
                _prefetch(dual, i * width + active[i, m])
            i = order[t + 1]
            for m in range(sizes[i] if sizes[i] <= NARROW else 0):
                for p in range(indptr[i], indptr[i + 1]):
                    _prefetch(weights, indices[p] * width + active[i, m])

        # The gradient, less 1. The row's own class has other bounds, so its lane is hidden.
        i = order[t]
        own, norm, row, first, end = y[i], norms[i], i * width, indptr[i], indptr[i + 1]
        own_alpha, own_gradient = dual[i, own], float32(0)
        high, low = _fill(-FAR), _fill(FAR)
        hidden[own] = -FAR
        wide = sizes[i] > NARROW
        if wide:
            _sum_by_feature(matrix, i, weights, active[i, : sizes[i]], work)
        for m in range(sizes[i]):
            b = active[i, m]
            alpha = _load(dual, row + b)
            gradient = alpha * private[i]
            if wide:
                gradient = gradient + _load(work, b)
            else:
                for p in range(first, end):
                    gradient = gradient + _load(weights, indices[p] * width + b) * data[p]
            if b <= own < b + LANES:
                _store(work, b, gradient)
                own_gradient = work[own] - float32(1)
            gradient = gradient + _load(hidden, b)
            _store(work, b, gradient)
            high = _larger(high, gradient)
            low = _smaller(low, _larger(gradient, ((alpha > -1e-37) - 0.5) * FAR))  # of alpha < 0
        hidden[own] = 0
        top, bottom = _highest(high), _lowest(low)
        if own_gradient > top:
            top = own_gradient
        if own_gradient < bottom and own_alpha < costs[i]:
            bottom = own_gradient
        violations[i] = top - bottom

        # Shrink. Measuring from the top keeps the precision that small costs need.
        kept = 0
        for m in range(sizes[i]):
            b = active[i, m]
            gradient = _load(work, b)
            active[i, kept] = b
            kept += (_highest(gradient) >= bottom) | (b <= own < b + LANES)
            _store(work, b, gradient - top - _load(dual, row + b) * norm)
        sizes[i] = kept
        if top - bottom < 1e-6:
            continue

        # The best dual variables cut all gradients off at one level. Newton's method finds it
        # from below, without sorting.
        own_work = own_gradient - top - own_alpha * norm
        level, before = bottom - top, float32(FAR)
        while True:
            counts = totals = _fill(0)
            for m in range(kept):
                values = _load(work, active[i, m])
                above = values > level
                counts, totals = counts + above, totals + above * values
            count, total = _sum(counts), _sum(totals)
            if count == 0 or count >= before:
                break
            free, bounded = (total + own_work) / (count + float32(1)), total - norm * costs[i]
            level, before = free if free * count > bounded else bounded / count, count

        total = float32(0)
        for m in range(kept):
            b = active[i, m]
            alpha = _larger(_load(work, b) - level, 0) * (float32(-1) / norm)
            _store(work, b, alpha)
            total -= _sum(alpha)
        work[own] = costs[i] if total > costs[i] or level - own_work > norm * costs[i] else total
        for m in range(kept):
            b = active[i, m]
            step = _load(work, b) - _load(dual, row + b)
            if _sum(step == 0) < LANES:
                _store(dual, row + b, _load(work, b))
                for p in range(first, end):
                    at = indices[p] * width + b
                    _store(weights, at, _load(weights, at) + step * data[p])
