// Pipelines, expressions and buffers without the rest of <weft/weft.hpp>, for a file that should compile sooner.
#pragma once

#include <weft/expr/cast.hpp>
#include <weft/expr/fold.hpp>
#include <weft/expr/if_else.hpp>
#include <weft/expr/let.hpp>
#include <weft/expr/math.hpp>
#include <weft/expr/operators.hpp>
#include <weft/expr/precise.hpp>
#include <weft/query/assign.hpp>
#include <weft/query/from.hpp>
#include <weft/query/sources.hpp>
#include <weft/query/tuples.hpp>
#include <weft/query/view.hpp>
#include <weft/runtime/precompile.hpp>
