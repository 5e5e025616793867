using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.Xrm.Sdk;
using Microsoft.Xrm.Sdk.Messages;
using Microsoft.Xrm.Sdk.Query;

namespace WeatherWyze
{
    internal sealed class DataverseTenant : ITenant
    {
        private readonly IOrganizationService service;

        public DataverseTenant(IOrganizationService service)
        {
            this.service = service;
        }

        public static Row RowOf(Entity entity) =>
            new Row(entity.Attributes.ToDictionary(pair => pair.Key, pair => Plain(pair.Value)), entity.RowVersion);

        public static void Fill(Entity booking, Tile tile)
        {
            foreach (var column in tile.Columns)
            {
                booking[column.Key] = column.Value;
            }
        }

        public Row Read(Link row, params string[] columns) =>
            RowOf(service.Retrieve(row.Table, row.Id, new ColumnSet(columns)));

        public IEnumerable<Guid> BookingsOf(Guid workOrder, DateTime endingAfter)
        {
            var query = new QueryExpression(Questions.BookingTable);
            query.Criteria.AddCondition("msdyn_workorder", ConditionOperator.Equal, workOrder);
            query.Criteria.AddCondition("endtime", ConditionOperator.GreaterThan, endingAfter);
            query.Criteria.AddCondition(Tile.StatusColumn, ConditionOperator.NotNull);
            query.AddOrder("starttime", OrderType.Ascending);
            return service.RetrieveMultiple(query).Entities.Select(booking => booking.Id);
        }

        public void Write(Guid booking, Tile tile, string version = null)
        {
            var target = new Entity(Questions.BookingTable, booking) { RowVersion = version };
            Fill(target, tile);
            var behaviour = version == null ? ConcurrencyBehavior.Default : ConcurrencyBehavior.IfRowVersionMatches;
            service.Execute(new UpdateRequest { Target = target, ConcurrencyBehavior = behaviour });
        }

        private static object Plain(object value)
        {
            var lookup = value as EntityReference;
            return lookup != null ? new Link(lookup.LogicalName, lookup.Id) : (value as OptionSetValue)?.Value ?? value;
        }
    }
}
